// Vectors of three numbers.

/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector, b: Vector, times: number) => Vector} */
export const plus = (a, b, times) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vector, times: number) => Vector} */
export const scaled = (a, times) => [a[0] * times, a[1] * times, a[2] * times];

/** @type {(a: Vector) => Vector} */
export const normalized = (a) => scaled(a, 1 / (Math.hypot(...a) || 1));

/** The unit vector a cos t + b sin t, for a and b at right angles. @type {(a: Vector, b: Vector, t: number) => Vector} */
export const turned = (a, b, t) => plus(scaled(a, Math.cos(t)), b, Math.sin(t));

/** A unit vector at right angles to a unit vector, near x if that can be. @type {(a: Vector) => Vector} */
export const across = (a) => normalized(Math.abs(a[0]) < 0.9 ? plus([1, 0, 0], a, -a[0]) : plus([0, 1, 0], a, -a[1]));

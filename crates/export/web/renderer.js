// Draws a scene with WebGL, and tells which shape is at a pixel.

import { FRAGMENT_SHADER, SHAPES_PER_LINE, VERTEX_SHADER } from "./shaders.js";

/** @typedef {object} View Lengths are in the unit cube, and sizes in the canvas's pixels.
 * @property {number[][]} axes To the right, up, and towards the eye.
 * @property {number[]} eye
 * @property {number} focal The focal length, over half the canvas's height.
 * @property {number} near
 * @property {number} far
 * @property {number[]} cut What lies beyond this plane is left out.
 * @property {number} points How many to draw.
 * @property {[number, number]} pointSize At a distance of 1, and at least.
 * @property {boolean} surfaces
 * @property {number} deviationRange The deviation that gets the strongest colour, or 0 for the shapes' own colours.
 * @property {number} selected */

/** The floats of a shape in the texture: its colour and RMS, its origin and kind, and its axis and bend. */
const SLOT = 12;
/** The layers, as the vertex shader numbers them. */
const [POINTS, SURFACES, OUTLINES] = [0, 1, 2];

export class Renderer {
  /** @param {WebGL2RenderingContext} gl @param {import("./scene.js").Scene} scene */
  constructor(gl, scene) {
    /** @type {WebGL2RenderingContext} */
    this.gl = gl;
    this.scene = scene;
    this.program = this.link();
    this.cloud = this.vertexArray(scene.points);
    this.upload(gl.ARRAY_BUFFER, scene.deviations);
    gl.vertexAttribPointer(1, 1, gl.BYTE, false, 0, 0);
    gl.enableVertexAttribArray(1);
    this.meshes = this.vertexArray(scene.vertices);
    this.triangles = this.upload(gl.ELEMENT_ARRAY_BUFFER, scene.indices.triangles);
    this.outline = this.upload(gl.ELEMENT_ARRAY_BUFFER, scene.indices.outline);

    this.lines = Math.ceil((scene.shapes.length + 1) / SHAPES_PER_LINE);
    this.texels = new Float32Array(SLOT * SHAPES_PER_LINE * this.lines);
    scene.shapes.forEach((shape, row) =>
      this.texels.set([...shape.origin, scene.kindIndex(shape), ...shape.axis, shape.bend], SLOT * (row + 1) + 4),
    );
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.enable(gl.DEPTH_TEST);
    this.picks = { frame: gl.createFramebuffer(), colour: gl.createRenderbuffer(), depth: gl.createRenderbuffer() };
  }

  link() {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [type, source] of new Map([
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [Number(gl.FRAGMENT_SHADER), FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "");
    gl.useProgram(program);
    return program;
  }

  /** @param {number} target @param {ArrayBufferView} data */
  upload(target, data) {
    const buffer = this.gl.createBuffer();
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, data, this.gl.STATIC_DRAW);
    return buffer;
  }

  /** @param {Uint16Array} vertices */
  vertexArray(vertices) {
    const { gl } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    this.upload(gl.ARRAY_BUFFER, vertices);
    gl.vertexAttribPointer(0, 4, gl.UNSIGNED_SHORT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    return array;
  }

  /** @param {(row: number) => number[] | null} colour Null hides a shape. Row -1 is the points that have none. */
  paint(colour) {
    const { gl, scene } = this;
    for (let row = -1; row < scene.shapes.length; row++) {
      const [shown, rms] = [colour(row), (scene.shapes[row]?.rms ?? 0) / scene.data.frame.side];
      this.texels.set(shown ? [shown[0] / 255, shown[1] / 255, shown[2] / 255, rms] : [0, 0, 0, -1], SLOT * (row + 1));
    }
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 3 * SHAPES_PER_LINE, this.lines, 0, gl.RGBA, gl.FLOAT, this.texels);
  }

  /** Clears the picture and draws all but the points.
   * @param {View} view @param {number} width @param {number} height @param {boolean} picking */
  begin(view, width, height, picking = false) {
    const { gl, scene } = this;
    const { near, far } = view;
    const at = (/** @type {string} */ name) => gl.getUniformLocation(this.program, name);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(at("axes"), false, view.axes.flat());
    gl.uniform3fv(at("eye"), view.eye);
    gl.uniform4fv(at("cut"), view.cut);
    gl.uniform2f(at("focal"), (view.focal * height) / width, view.focal);
    gl.uniform2f(at("depths"), (far + near) / (near - far), (2 * far * near) / (near - far));
    gl.uniform2fv(at("pointSize"), view.pointSize);
    gl.uniform1f(at("stepsPerRms"), scene.data.steps_per_rms);
    gl.uniform1f(at("deviationRange"), view.deviationRange);
    gl.uniform1f(at("surfaceTint"), view.points > 0 ? 0.3 : 0.1);
    gl.uniform1i(at("selected"), view.selected + 1);
    gl.uniform1i(at("picking"), Number(picking));
    gl.bindVertexArray(this.meshes);
    if (view.surfaces) {
      gl.uniform1i(at("layer"), SURFACES);
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.triangles);
      gl.drawElements(gl.TRIANGLES, scene.indices.triangles.length, gl.UNSIGNED_INT, 0);
      gl.uniform1i(at("layer"), OUTLINES);
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.outline);
      gl.drawElements(gl.LINES, scene.indices.outline.length, gl.UNSIGNED_INT, 0);
    }
    gl.bindVertexArray(this.cloud);
    gl.uniform1i(at("layer"), POINTS);
  }

  /** @param {number} first @param {number} count */
  drawPoints(first, count) {
    this.gl.drawArrays(this.gl.POINTS, first, count);
  }

  /** Waits until all is drawn, which only reading from the picture does. */
  finish() {
    this.gl.readPixels(0, 0, 1, 1, this.gl.RGBA, this.gl.UNSIGNED_BYTE, new Uint8Array(4));
  }

  /** The row that shows at each pixel of a box, or -1. Pixels count from the bottom left.
   * @param {View} view @param {number} width @param {number} height @param {[number, number, number, number]} box */
  rowsIn(view, width, height, box) {
    const { gl, picks } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, picks.frame);
    const attach = (
      /** @type {WebGLRenderbuffer} */ buffer,
      /** @type {number} */ format,
      /** @type {number} */ role,
    ) => {
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, role, gl.RENDERBUFFER, buffer);
    };
    attach(picks.colour, gl.RGBA8, gl.COLOR_ATTACHMENT0);
    attach(picks.depth, gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT);
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(...box);
    this.begin(view, width, height, true);
    this.drawPoints(0, view.points);
    gl.disable(gl.SCISSOR_TEST);
    const pixels = new Uint8Array(4 * box[2] * box[3]);
    gl.readPixels(...box, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    return Array.from({ length: box[2] * box[3] }, (_, index) => pixels[4 * index] + 256 * pixels[4 * index + 1] - 1);
  }
}

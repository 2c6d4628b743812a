// One program draws points, surfaces and outlines. It works out each normal from the shape's own parameters.

/** The shapes' texture has three texels a row of the table, and this many rows in a line. */
export const SHAPES_PER_LINE = 512;

/** Below the surface, on it, and above it. */
export const DEVIATION_COLOURS = [
  [33, 102, 172],
  [236, 236, 226],
  [190, 30, 45],
];

const [BELOW, ON, ABOVE] = DEVIATION_COLOURS.map((colour) => `vec3(${colour}) / 255.0`);

export const VERTEX_SHADER = `#version 300 es
const int POINTS = 0, SURFACES = 1, OUTLINES = 2;
const int SPHERE = 1, CYLINDER = 2, CONE = 3, TORUS = 4;
layout(location = 0) in vec4 vertex;
layout(location = 1) in float value;
uniform highp sampler2D shapes;
uniform mat3 axes;
uniform vec3 eye;
uniform vec4 cut;
uniform vec2 focal, depths, pointSize;
uniform float stepsPerRms, deviationRange, surfaceTint;
uniform int layer, selected;
uniform bool picking;
out vec3 colour;
out float height;

vec4 texel(int slot, int part) {
  return texelFetch(shapes, ivec2(slot % ${SHAPES_PER_LINE} * 3 + part, slot / ${SHAPES_PER_LINE}), 0);
}

vec3 normalAt(vec3 offset, int kind, vec3 axis, float bend) {
  vec3 radial = normalize(offset - axis * dot(offset, axis) + 1e-12);
  if (kind == SPHERE) return normalize(offset);
  if (kind == CYLINDER) return radial;
  if (kind == CONE) return radial * cos(bend) - axis * sin(bend);
  return kind == TORUS ? normalize(offset - radial * bend) : axis;
}

void main() {
  int slot = int(vertex.w);
  vec3 place = vertex.xyz / 65535.0;
  vec4 paint = texel(slot, 0), origin = texel(slot, 1), axis = texel(slot, 2);
  vec3 seen = (place - eye) * axes;
  vec3 normal = normalAt(place - origin.xyz, int(origin.w), axis.xyz, axis.w) * axes;
  float facing = dot(normal, -normalize(seen)), rms = paint.a;
  float light = 0.62 + 0.24 * abs(facing) + 0.24 * dot(normal * sign(facing), vec3(-0.42, 0.76, 0.5));

  colour = paint.rgb;
  if (slot == 0) {
    light = 0.72 + 0.42 * value / 127.0;
  } else if (layer == POINTS && deviationRange > 0.0) {
    float share = clamp(value / stepsPerRms * rms / deviationRange, -1.0, 1.0);
    colour = mix(${ON}, share < 0.0 ? ${BELOW} : ${ABOVE}, abs(share));
    light = mix(light, 1.0, 0.5);
  }
  if (layer == SURFACES) colour = mix(colour, vec3(1.0), surfaceTint);
  colour = layer == OUTLINES ? colour * 0.36 : colour * light;
  if (selected > 0 && slot != selected) colour = mix(vec3(dot(colour, vec3(0.33))), vec3(0.93, 0.94, 0.96), 0.62);
  if (picking) colour = vec3(slot & 255, slot >> 8, 0) / 255.0;

  // Points and outlines come forward along their line of sight, or the surface that they lie on would hide half of them.
  float size = clamp(pointSize.x / -seen.z, pointSize.y, 3.5 * pointSize.y);
  float lift = (2.0 * rms + 2e-5 - 8e-4 * seen.z) / max(abs(facing), 0.3);
  if (slot > 0 && layer != SURFACES) seen *= 1.0 - min(0.2, lift * (layer == OUTLINES ? 1.6 : 1.0) / length(seen));
  gl_Position = rms < 0.0 ? vec4(2, 2, 2, 1) : vec4(seen.xy * focal, depths.x * seen.z + depths.y, -seen.z);
  gl_PointSize = size;
  height = dot(place, cut.xyz) - cut.w;
}`;

export const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 colour;
in float height;
out vec4 pixel;

void main() {
  if (height > 0.0) discard;
  pixel = vec4(colour, 1.0);
}`;

// What is drawn over the bodies: flashes, normals and trails.

import { Program } from "./gl.js";
import { add, clamp, firstAbove } from "./math.js";
import { BODY, IMPACT, vectorAt } from "./replay.js";
/** @import { Uniforms } from "./gl.js" */
/** @import { Paths } from "./paths.js" */

// How long marks last, in seconds of playback, so that they look the same in slow motion.
const FLASH_LIFE = 0.22;
const NORMAL_LIFE = 1.2;
const TRAIL_LIFE = 2.5;
// Bounds on the work in a frame. More marks than these could not be told apart.
const MOST_IMPACTS = 2000;
const MOST_TRAILS = 300;
const MOST_TRAIL_CORNERS = 200;
const TRAIL_PIECES = 48;

/** Every mark is an instance of twelve floats, which both shaders read as three vectors. */
const MARK_LENGTH = 12;
const MARK_INPUTS = `
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 2) in vec4 third;
uniform mat4 projection;
uniform vec3 eye;
const vec2 CORNERS[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));`;

// A flash is (point, size), (normal, age). Its two quads stand on their corners and cross along the normal.
const FLASH_VERTEX = `${MARK_INPUTS}
out vec2 corner;
flat out float age;
void main() {
  corner = CORNERS[gl_VertexID % 6];
  age = second.w;
  vec3 normal = second.xyz;
  vec3 u = normalize(cross(normal, abs(normal.z) < 0.9 ? vec3(0, 0, 1) : vec3(1, 0, 0))), v = cross(normal, u);
  vec3 across = gl_VertexID < 6 ? u : v;
  vec3 offset = 0.5 * ((corner.x + corner.y) * across + (corner.x - corner.y) * normal);
  gl_Position = projection * vec4(first.xyz - eye + offset * first.w * (1.0 + 0.5 * age), 1);
}`;

const FLASH_FRAGMENT = `
in vec2 corner;
flat in float age;
uniform float opacity;
out vec4 pixel;
void main() {
  float outward = max(abs(corner.x), abs(corner.y));
  vec3 color = mix(vec3(1.0, 0.96, 0.45), vec3(1.0, 0.45, 0.0), smoothstep(0.25, 1.0, outward));
  pixel = vec4(color, 0.9 * opacity * (1.0 - age * age));
}`;

// A line is (start, width there), (end, width there), colour. Widths are in pixels.
const LINE_VERTEX = `${MARK_INPUTS}
uniform vec2 viewport;
flat out vec4 color;
void main() {
  vec2 corner = CORNERS[gl_VertexID];
  vec4 a = projection * vec4(first.xyz - eye, 1), b = projection * vec4(second.xyz - eye, 1);
  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewport + 1e-9);
  vec4 end = corner.x < 0.0 ? a : b;
  end.xy += vec2(-along.y, along.x) * corner.y * (corner.x < 0.0 ? first.w : second.w) / viewport * end.w;
  gl_Position = min(a.w, b.w) > 0.0 ? end : vec4(2, 2, 2, 1);
  color = third;
}`;

const LINE_FRAGMENT = `
flat in vec4 color;
uniform float opacity;
out vec4 pixel;
void main() { pixel = vec4(color.rgb, color.a * opacity); }`;

/** @typedef {{ time: number, speed: number, selected: number, flashes: boolean, normals: boolean, trails: boolean }} Moment */

export class Marks {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Paths} paths
   */
  constructor(gl, paths) {
    this.gl = gl;
    this.paths = paths;
    this.replay = paths.replay;
    this.flashProgram = new Program(gl, FLASH_VERTEX, FLASH_FRAGMENT);
    this.lineProgram = new Program(gl, LINE_VERTEX, LINE_FRAGMENT);
    this.buffer = gl.createBuffer();
    this.vertexArray = gl.createVertexArray();
    gl.bindVertexArray(this.vertexArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    for (let location = 0; location < 3; location++) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 4 * MARK_LENGTH, 16 * location);
      gl.vertexAttribDivisor(location, 1);
    }
    const { impacts, impactTimes } = this.replay;
    const impulses = Float32Array.from(impactTimes, (_, i) => impacts[i * IMPACT.length + IMPACT.impulse]).sort();
    this.strongImpulse = impulses[Math.floor(0.99 * impulses.length)] || 1;
    const stride = Math.ceil(paths.moving.length / MOST_TRAILS);
    this.trailed = paths.moving.filter((_, index) => index % stride === 0);
    const sizes = Float32Array.from(paths.moving, (body) => this.replay.bodies[body * BODY.length + BODY.size]).sort();
    this.strongFlashSize = Math.max(1.4 * (sizes[sizes.length >> 1] ?? 0), this.replay.radius / 60);
  }

  /**
   * The impacts of the last `life` seconds, with ages from 0 to 1. A flash's area is in proportion to its impulse.
   * @param {number} time
   * @param {number} life
   */
  recentImpacts(time, life) {
    const { impacts, impactTimes } = this.replay;
    const end = firstAbove(impactTimes, time);
    const start = Math.max(firstAbove(impactTimes, time - life), end - MOST_IMPACTS);
    return Array.from({ length: end - start }, (_, offset) => {
      const at = (start + offset) * IMPACT.length;
      return {
        point: vectorAt(impacts, at + IMPACT.point),
        normal: vectorAt(impacts, at + IMPACT.normal),
        size: this.strongFlashSize * clamp(Math.sqrt(impacts[at + IMPACT.impulse] / this.strongImpulse), 0.08, 2),
        age: (time - impactTimes[start + offset]) / life,
      };
    });
  }

  /** @param {Moment} moment */
  flashes({ time, speed }) {
    const recent = this.recentImpacts(time, FLASH_LIFE * speed);
    return recent.flatMap(({ point, size, normal, age }) => [...point, size, ...normal, age, 0, 0, 0, 0]);
  }

  /** @param {Moment} moment */
  normals({ time, speed }) {
    return this.recentImpacts(time, NORMAL_LIFE * speed).flatMap(({ point, size, normal, age }) => {
      const length = this.strongFlashSize + size;
      const [neck, tip] = [add(point, normal, 0.75 * length), add(point, normal, length)];
      const color = [0.1, 0.15, 0.3, 1 - age * age];
      return [...point, 2.5, ...neck, 2.5, ...color, ...neck, 10, ...tip, 0, ...color];
    });
  }

  /**
   * Adds a body's path to `lines`. It has a corner at each key, so that it turns where the body did.
   * @param {number[]} lines
   * @param {number} body
   * @param {number} from
   * @param {number} to
   */
  addTrail(lines, body, from, to) {
    const { paths, replay } = this;
    const last = paths.keyAt(body, to);
    const first = Math.max(paths.keyAt(body, from) + 1, last - MOST_TRAIL_CORNERS);
    const start = Math.max(from, replay.keyTimes[first - 1]);
    const even = Array.from({ length: TRAIL_PIECES + 1 }, (_, i) => start + ((to - start) * i) / TRAIL_PIECES);
    const times = Float64Array.of(...even, ...replay.keyTimes.subarray(first, last + 1)).sort();
    const [red, green, blue] = vectorAt(replay.bodies, body * BODY.length + BODY.color);
    let [a, b] = [new Float32Array(8), new Float32Array(8)];
    paths.place(body, start, a, 0);
    for (const time of times) {
      paths.place(body, time, b, 0);
      lines.push(
        a[0],
        a[1],
        a[2],
        2,
        b[0],
        b[1],
        b[2],
        2,
        red,
        green,
        blue,
        0.15 + (0.8 * (time - from)) / (to - from),
      );
      [a, b] = [b, a];
    }
  }

  /** @param {Moment} moment */
  trails({ time, speed, selected }) {
    /** @type {number[]} */
    const lines = [];
    const { start } = this.replay;
    if (time <= start) return lines;
    for (const body of this.trailed) this.addTrail(lines, body, Math.max(start, time - TRAIL_LIFE * speed), time);
    if (selected >= 0) this.addTrail(lines, selected, start, time);
    return lines;
  }

  /**
   * @param {Moment} moment
   * @param {Uniforms} uniforms
   */
  draw(moment, uniforms) {
    if (moment.trails) this.drawKind(this.lineProgram, 6, this.trails(moment), uniforms, 0);
    if (moment.flashes) this.drawKind(this.flashProgram, 12, this.flashes(moment), uniforms, 0.3);
    if (moment.normals) this.drawKind(this.lineProgram, 6, this.normals(moment), uniforms, 0.55);
  }

  /**
   * @param {Program} program
   * @param {number} vertexCount
   * @param {number[]} marks
   * @param {Uniforms} uniforms
   * @param {number} hiddenOpacity An impact lies between two bodies, so its marks show through them by this much.
   */
  drawKind(program, vertexCount, marks, uniforms, hiddenOpacity) {
    const { gl } = this;
    gl.bindVertexArray(this.vertexArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(marks), gl.STREAM_DRAW);
    for (const isHidden of hiddenOpacity > 0 ? [true, false] : [false]) {
      gl.depthFunc(isHidden ? gl.GREATER : gl.LEQUAL);
      program.use({ ...uniforms, opacity: isHidden ? hiddenOpacity : 1 });
      gl.drawArraysInstanced(gl.TRIANGLES, 0, vertexCount, marks.length / MARK_LENGTH);
    }
  }
}

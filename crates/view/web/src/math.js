// Vectors, quaternions (x, y, z, w) and column-major matrices.

/** @typedef {number[]} Vec */

/** @type {(a: Vec, b: Vec, factor?: number) => Vec} */
export const add = (a, b, factor = 1) => [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]];

/** @type {(a: Vec, factor: number) => Vec} */
export const scaled = (a, factor) => a.map((x) => x * factor);

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec) => Vec} */
export const unit = (a) => scaled(a, 1 / Math.hypot(...a));

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

/** @type {(q: Vec, v: Vec) => Vec} */
export const rotated = (q, v) => add(v, cross(q, add(cross(q, v), v, q[3])), 2);

/**
 * Turns `q` in place by a rotation vector. It allocates nothing, since it runs for every body in every frame.
 * @param {Float64Array} q
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
export function turn(q, x, y, z) {
  const angle = Math.sqrt(x * x + y * y + z * z);
  if (angle === 0) return;
  const sine = Math.sin(angle / 2) / angle;
  premultiply(q, x * sine, y * sine, z * sine, Math.cos(angle / 2));
}

/**
 * Replaces `q` by the product (x, y, z, w) q.
 * @param {Float64Array} q
 * @param {number} x
 * @param {number} y
 * @param {number} z
 * @param {number} w
 */
export function premultiply(q, x, y, z, w) {
  const qx = q[0];
  const qy = q[1];
  const qz = q[2];
  const qw = q[3];
  q[0] = w * qx + x * qw + y * qz - z * qy;
  q[1] = w * qy + y * qw + z * qx - x * qz;
  q[2] = w * qz + z * qw + x * qy - y * qx;
  q[3] = w * qw - x * qx - y * qy - z * qz;
}

/**
 * The right and up directions of something that looks along `-back` with z upward.
 * @param {Vec} back
 */
export function basis(back) {
  const right = unit(cross([0, 0, 1], back));
  return { right, up: cross(back, right) };
}

/**
 * The matrix with these four rows.
 * @param {number[][]} rows
 */
export function fromRows(rows) {
  return Float32Array.from({ length: 16 }, (_, i) => rows[i % 4][i >> 2]);
}

/**
 * The first index in `from..to` whose value is above `value`, or `to`.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function firstAbove(sorted, value, from = 0, to = sorted.length) {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] > value) to = middle;
    else from = middle + 1;
  }
  return from;
}

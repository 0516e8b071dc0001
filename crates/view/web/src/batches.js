// Puts the meshes on the GPU, in as few draw calls as will do.

import { feedAttribute } from "./gl.js";
/** @import { Replay } from "./replay.js" */

/** @typedef {Replay["meshes"][number]} Mesh */

class Batch {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Mesh} mesh
   * @param {{ perInstance: boolean, mayBeGlass: boolean }} kind `mesh.parts` has an entry per instance, or per vertex.
   */
  constructor(gl, mesh, { perInstance, mayBeGlass }) {
    this.gl = gl;
    this.oneSided = mesh.oneSided;
    this.mayBeGlass = mayBeGlass;
    this.indexCount = mesh.indices.length;
    this.instanceCount = perInstance ? mesh.parts.length : 1;
    this.vertexArray = gl.createVertexArray();
    gl.bindVertexArray(this.vertexArray);
    feedAttribute(gl, { location: 0, size: 3, values: mesh.positions });
    feedAttribute(gl, { location: 1, size: 3, values: normalsOf(mesh) });
    feedAttribute(gl, { location: 2, size: 1, values: Float32Array.from(mesh.parts), perInstance });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, mesh.indices, gl.STATIC_DRAW);
  }

  draw() {
    const { gl } = this;
    if (this.oneSided) gl.enable(gl.CULL_FACE);
    gl.bindVertexArray(this.vertexArray);
    gl.drawElementsInstanced(gl.TRIANGLES, this.indexCount, gl.UNSIGNED_INT, 0, this.instanceCount);
    gl.disable(gl.CULL_FACE);
  }
}

/**
 * A faceted mesh has no normals. Zeros tell the shader to use each triangle's own.
 * @param {Mesh} mesh
 */
function normalsOf(mesh) {
  return mesh.normals.length > 0 ? mesh.normals : new Float32Array(mesh.positions.length);
}

/**
 * Joins meshes that are used once, so that 10,000 different rocks take one call. The result names each vertex's part.
 * @param {Mesh[]} meshes
 * @returns {Mesh}
 */
function merge(meshes) {
  const positions = new Float32Array(meshes.reduce((sum, mesh) => sum + mesh.positions.length, 0));
  const normals = new Float32Array(positions.length);
  const indices = new Uint32Array(meshes.reduce((sum, mesh) => sum + mesh.indices.length, 0));
  const parts = new Array(positions.length / 3);
  let [vertex, index] = [0, 0];
  for (const mesh of meshes) {
    positions.set(mesh.positions, 3 * vertex);
    normals.set(mesh.normals, 3 * vertex);
    for (const corner of mesh.indices) indices[index++] = vertex + corner;
    parts.fill(mesh.parts[0], vertex, vertex + mesh.positions.length / 3);
    vertex += mesh.positions.length / 3;
  }
  return { positions, normals, indices, parts, oneSided: meshes[0].oneSided };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Mesh[]} meshes
 * @param {Set<number>} walls The parts that may turn to glass. They are kept apart, since they are drawn twice.
 */
export function createBatches(gl, meshes, walls) {
  const batches = [];
  for (const mayBeGlass of [false, true]) {
    const used = meshes
      .map((mesh) => ({ ...mesh, parts: mesh.parts.filter((part) => walls.has(part) === mayBeGlass) }))
      .filter((mesh) => mesh.parts.length > 0);
    for (const mesh of used.filter((mesh) => mesh.parts.length > 1)) {
      batches.push(new Batch(gl, mesh, { perInstance: true, mayBeGlass }));
    }
    for (const oneSided of [false, true]) {
      const rare = used.filter((mesh) => mesh.parts.length === 1 && mesh.oneSided === oneSided);
      if (rare.length > 0) batches.push(new Batch(gl, merge(rare), { perInstance: false, mayBeGlass }));
    }
  }
  return batches;
}

// Thin wrappers around WebGL2.

/** Texels in a row of a table. Every WebGL2 device allows this many. */
export const TABLE_WIDTH = 2048;

/** @typedef {Record<string, number | number[] | Float32Array>} Uniforms */

export class Program {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    const program = (this.program = gl.createProgram());
    const logs = [vertex, fragment].map((source, stage) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader([gl.VERTEX_SHADER, gl.FRAGMENT_SHADER][stage]));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp int;\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(`a shader does not compile: ${gl.getProgramInfoLog(program)} ${logs.join(" ")}`);
    }
    this.uniforms = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, index) => {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, index));
      return { name, type, location: gl.getUniformLocation(program, name) };
    });
  }

  /**
   * Makes this the current program, and sets each uniform that it has from the value of that name.
   * @param {Uniforms} values
   */
  use(values) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const { name, type, location } of this.uniforms) {
      const value = values[name];
      if (typeof value === "number") {
        if (type === gl.FLOAT) gl.uniform1f(location, value);
        else gl.uniform1i(location, value);
      } else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, value);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, value);
      else gl.uniform3fv(location, value);
    }
  }
}

/**
 * Creates a texture and leaves it bound to a unit of its own.
 * @param {WebGL2RenderingContext} gl
 * @param {{ unit: number, format: number, width: number, height: number, filter: number }} options
 */
export function createTexture(gl, { unit, format, width, height, filter }) {
  const texture = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
  return texture;
}

/**
 * Shares an array with the shaders, as a texture with four floats to a texel. Returns a function that sends it again.
 * @param {WebGL2RenderingContext} gl
 * @param {number} unit
 * @param {Float32Array} values
 */
export function createTable(gl, unit, values) {
  const height = Math.floor(values.length / (4 * TABLE_WIDTH)) + 1;
  const padded = new Float32Array(4 * TABLE_WIDTH * height);
  createTexture(gl, { unit, format: gl.RGBA32F, width: TABLE_WIDTH, height, filter: gl.NEAREST });
  const send = () => {
    padded.set(values);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, TABLE_WIDTH, height, gl.RGBA, gl.FLOAT, padded);
  };
  send();
  return send;
}

/**
 * Feeds an attribute of the bound vertex array from a new buffer.
 * @param {WebGL2RenderingContext} gl
 * @param {{ location: number, size: number, values: Float32Array, perInstance?: boolean }} attribute
 */
export function feedAttribute(gl, { location, size, values, perInstance = false }) {
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(location);
  gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
  gl.vertexAttribDivisor(location, Number(perInstance));
}

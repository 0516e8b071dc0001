// Numbers as text, and text in the page.

/**
 * The element with this id, which must be of this type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no element "${id}"`);
}

/**
 * A new element that holds text, never markup.
 * @param {string} tag
 * @param {string} text
 */
export function withText(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/**
 * Four significant digits.
 * @param {number} value
 */
export function short(value) {
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e6);
  return isPlain ? String(Number(value.toPrecision(4))) : value.toExponential(2);
}

/**
 * A vector, without the digits that are only the rounding of its largest component or of `scale`.
 * @param {number[]} vector
 */
export function components(vector, scale = 0) {
  const noise = 1e-5 * Math.max(scale, ...vector.map(Math.abs));
  return vector.map((value) => short(Math.abs(value) < noise ? 0 : value)).join(", ");
}

/**
 * Adds a notice under the description.
 * @param {string} text
 */
export function addNote(text) {
  element("notes", HTMLElement).append(withText("li", text));
}

// What site.js puts in the page.

/**
 * @typedef {object} Content
 * @property {{id: string, title: string, gpu: string, traces: {name: string, capability: number}[], source: string}[]} lessons
 * @property {{name: string, description: string, generation: string, compute_capability: number, values: Record<string, number>}[]} gpus
 * @property {[string, string][]} knobs Each key that has a field of its own, and its label.
 * @property {Record<string, string>} keys The meaning of every key.
 * @property {Record<string, string>} files In base 64.
 * @property {string} listing
 * @property {string} worker
 */

/** @type {Content} */
export const content = JSON.parse(document.getElementById('content')?.textContent ?? '');

/** @param {string} name */
export function bytesOf(name) {
  return Uint8Array.from(atob(content.files[name]), (character) => character.charCodeAt(0));
}

// What to simulate, as the address holds it.
/** @import {Request} from './simulator.js' */
import { bytesOf, content } from './content.js';

/**
 * @typedef {object} Experiment
 * @property {string} input A lesson's id, `listing`, or `file:` and the name of one that was opened.
 * @property {string} gpu
 * @property {string} set KEY=VALUE, with spaces between.
 * @property {string} sass This and the rest are for a listing.
 * @property {string} warps
 * @property {string} blocks
 * @property {string} repeat
 */

export const LISTING = 'listing';
export const FILE = 'file:';
export const LISTING_SIZES = /** @type {const} */ (['warps', 'blocks', 'repeat']);
export const KEYS = /** @type {const} */ (['input', 'gpu', 'set', 'sass', ...LISTING_SIZES]);
const MOST_COUNT = 2 ** 31 - 1;
/** The traces that the reader has opened, by name. @type {Map<string, Uint8Array>} */
export const openedFiles = new Map();

/** @param {string} input */
export function lessonOf(input) {
  return content.lessons.find(({ id }) => id === input);
}

/** @param {string} input @returns {Experiment} */
export function usualExperiment(input) {
  return { input, gpu: (lessonOf(input) ?? content.lessons[0]).gpu, set: '', sass: content.listing, warps: '4', blocks: '1', repeat: '100' };
}

/** @param {URLSearchParams} keys @returns {Experiment} */
export function experimentIn(keys) {
  const usual = usualExperiment(keys.get('input') ?? content.lessons[0].id);
  return { ...usual, ...Object.fromEntries(KEYS.map((key) => [key, keys.get(key) ?? usual[key]])) };
}

/** Leaves out what is as usual. @param {Experiment} experiment */
export function keysOf(experiment) {
  const usual = usualExperiment(experiment.input);
  return new URLSearchParams(KEYS.filter((key) => key === 'input' || experiment[key] !== usual[key]).map((key) => [key, experiment[key]]));
}

/** Takes them as people type them, also with --set, commas, or spaces around the equals sign. @param {string} text */
export function settingsIn(text) {
  return text.replace(/\s*=\s*/g, '=').split(/[\s;]+|,(?=\s|[a-z])/).filter((word) => word && word !== '--set');
}

/** @param {Experiment} experiment */
function listingSizes(experiment) {
  return LISTING_SIZES.map((key) => {
    const size = Number(experiment[key]);
    if (!Number.isInteger(size) || size < 1 || size > MOST_COUNT) throw new Error(`${key}: '${experiment[key]}' is not a whole number from 1 on. Type one.`);
    return size;
  });
}

/** @param {Experiment} experiment @returns {Request} */
export function requestFor(experiment) {
  const { input, gpu } = experiment;
  const common = { gpu, settings: settingsIn(experiment.set), sizes: [0, 0, 0] };
  if (input === LISTING) return { ...common, sizes: listingSizes(experiment), path: 'listing.sass', files: [{ name: 'listing.sass', content: experiment.sass }] };
  const lesson = lessonOf(input);
  if (lesson) {
    const capability = content.gpus.find(({ name }) => name === gpu)?.compute_capability ?? 0;
    const trace = lesson.traces.findLast((candidate) => candidate.capability <= capability) ?? lesson.traces[0];
    return { ...common, path: trace.name, files: [trace.name, lesson.source].map((name) => ({ name, content: bytesOf(name) })) };
  }
  const name = input.slice(FILE.length);
  const bytes = openedFiles.get(name);
  if (!input.startsWith(FILE)) throw new Error(`There is no lesson '${input}'. Choose one from the menu.`);
  if (!bytes) throw new Error(`An address cannot hold a file. Open ${name} to go on.`);
  const path = `${name.replace(/\.smt$/i, '').replaceAll('/', '_')}.smt`;
  return { ...common, path, files: [{ name: path, content: bytes }] };
}

// What two launches have in common, and what tells them apart.
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
/** @import {Row} from './types.js' */
import { clipped, greatest, mnemonicOf, number } from './format.js';

/** @param {Launch} launch @param {Row} row */
function lineOf(launch, row) {
  const source = row.file === undefined ? undefined : launch.data.sources[row.file];
  return source && { file: source.name, line: row.line ?? 0, text: source.lines[row.line ?? 0]?.trim() };
}

/** The rows of the same source line. An edit may have moved it, so its text counts before its number. @param {Launch} from @param {Row} row @param {Launch} to */
function rowsOfSameLine(from, row, to) {
  const own = lineOf(from, row);
  if (!own) return [];
  const lines = to.code.map((other) => ({ other, ...lineOf(to, other) }));
  const alike = lines.filter(({ text }) => text && text === own.text);
  const line = greatest(alike, (candidate) => -Math.abs((candidate.line ?? 0) - own.line)) ?? own;
  return lines.filter((candidate) => candidate.file === line.file && candidate.line === line.line).map(({ other }) => other);
}

/** The row of this launch that is chosen, or that stands for the one chosen in another. @param {Launch} launch @param {Store} store */
export function chosenRow(launch, store) {
  const { pc, of } = store.choices;
  const owner = store.launches[of] ?? store.launches[store.choices.launch] ?? store.launches[0];
  const row = owner.code.find((candidate) => candidate.pc === pc);
  if (!row || owner === launch) return row;
  const sameLine = rowsOfSameLine(owner, row, launch);
  const opcodeOf = (/** @type {Row} */ some) => mnemonicOf(some).split('.')[0];
  const pool = row.file === undefined || !launch.data.sources.length ? launch.code : sameLine;
  const alike = pool.filter((other) => opcodeOf(other) === opcodeOf(row));
  return alike.find((other) => other.pc === pc && other.text === row.text) ?? greatest(alike.length ? alike : sameLine, (other) => other.warp_cycles);
}

/** @param {Launch} launch */
function sourceTexts(launch) {
  return launch.data.sources.flatMap(({ lines }) => Object.values(lines).map((text) => text.trim()));
}

/** @param {Launch} launch @param {Launch} other */
function ownLine(launch, other) {
  const theirs = new Set(sourceTexts(other));
  const line = theirs.size ? sourceTexts(launch).find((text) => !theirs.has(text) && !text.startsWith('//')) : undefined;
  return line ? `with ${clipped(line, 48)}` : '';
}

/** @type {((launch: Launch, other: Launch) => string)[]} The most telling first. */
const DISTINCTIONS = [
  (launch, other) => (launch.run === other.run ? `launch ${launch.data.number}` : ''),
  ownLine,
  ({ run }) => run.result.host.input.replace(/.*\//, ''),
  ({ kernel }) => `${kernel.grid.join(' × ')} blocks of ${kernel.block.join(' × ')} threads`,
  (launch) => `${number(launch.metric('launch__shared_mem_per_block_allocated'))} bytes of shared memory`,
  ({ kernel }) => `${number(kernel.warp_instructions)} instructions`,
];

/** Titles for launches that stand side by side. @param {Launch[]} shown */
export function titlesOf(shown) {
  const [left, right] = shown;
  if (!right || left.title !== right.title) return shown.map(({ title }) => title);
  const words = DISTINCTIONS.map((tell) => [tell(left, right), tell(right, left)]).find(([a, b]) => a !== b) ?? ['first run', 'second run'];
  return shown.map(({ title }, side) => `${title}, ${words[side] || words[1 - side].replace(/^with/, 'without')}`);
}

/** @param {number} first @param {number} second @param {string[]} words For equal, smaller and larger. */
export function factorInWords(first, second, [equal, smaller, larger]) {
  const factor = number(Math.max(first, second) / Math.min(first, second), 2);
  return factor === '1.00' ? equal : `${factor} × ${second < first ? smaller : larger}`;
}

/** How the second time compares with the first. @param {number} first @param {number} second */
export function pace(first, second) {
  return factorInWords(first, second, ['as fast', 'faster', 'slower']);
}

/** @import {Issue, Row} from './types.js' */

/** @param {number} value @param {number} [decimals] */
export function number(value, decimals = 0) {
  return value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** @param {number} value From 0 to 100. */
export function percent(value) {
  return `${number(value, 1)}%`;
}

/** @param {number} part @param {number} whole */
export function ratio(part, whole) {
  return whole ? part / whole : 0;
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @template T @param {T[]} items @param {(item: T) => number} measure @returns {T | undefined} The first such. */
export function greatest(items, measure) {
  return items.length ? items.reduce((best, item) => (measure(item) > measure(best) ? item : best)) : undefined;
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** @param {number} count */
export function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}

/** Rounds up to 1, 2, 5, 10, 20 and so on. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} count @param {string} noun @param {string} [nouns] */
export function counted(count, noun, nouns = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : nouns}`;
}

/** With a decimal prefix and three digits: "1.25 MB". @param {number} value @param {string} unit */
export function scaled(value, unit) {
  const power = clamp(Math.floor(Math.log10(value || 1) / 3), 0, 5);
  return `${Number((value / 1000 ** power).toPrecision(3))} ${['', 'k', 'M', 'G', 'T', 'P'][power]}${unit}`;
}

/** @param {string} text @param {number} length */
export function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** @param {Row} row */
export function pcOf(row) {
  return row.pc.toString(16).padStart(4, '0');
}

/** "LDG.E" of "@P0 LDG.E R2, [R4]". @param {Row} row */
export function mnemonicOf(row) {
  return row.text.replace(/^@\S+\s+/, '').split(/\s/)[0];
}

/** @param {Issue} issue */
export function warpOf(issue) {
  return `W${issue.warp.slot}`;
}

/** @param {number} register */
export function registerName(register) {
  if (register >= 336) return register === 336 ? 'the condition code' : 'a predicate';
  if (register >= 320) return register >= 328 ? `UP${register - 328}` : `P${register - 320}`;
  return register >= 256 ? `UR${register - 256}` : `R${register}`;
}

/** @param {number} mask @returns {number[]} */
export function bitsOf(mask) {
  return range(32).filter((bit) => (mask >>> bit) & 1);
}

/** "a, b and c". @param {string[]} words @param {number} [most] */
export function listed(words, most = 6) {
  const shown = words.length > most ? [...words.slice(0, most), `${words.length - most} more`] : words;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

// The scheduling bits that the compiler sets on each instruction.
/** @import {Row} from './types.js' */
import { bitsOf, counted, listed } from './format.js';

const NO_COUNTER = 7;

/** @param {Row | undefined} row @returns {string[]} */
export function controlTitles(row) {
  if (!row?.control) return [];
  return 'hint' in row.control ? ['Delay'] : ['Stall', 'Yield', 'Sets', 'Holds', 'Waits'];
}

/** @param {Row} row @returns {string[]} */
export function controlCells({ control }) {
  if (!control) return [];
  if ('hint' in control) return [control.hint ? String(control.hint) : 'pair'];
  const counter = (/** @type {number} */ index) => (index === NO_COUNTER ? '' : `SB${index}`);
  return [String(control.stall), control.yield ? 'Y' : '', counter(control.write), counter(control.read),
    bitsOf(control.wait).map(counter).join(' ')];
}

/** @param {Row} row @returns {string[]} A sentence for each bit that is set. */
export function controlSentences({ control }) {
  if (!control) return [];
  if ('hint' in control) {
    return [control.hint ? `The warp's next instruction issues ${counted(control.hint, 'cycle')} later at the earliest.` : 'It may issue together with the next instruction.'];
  }
  const reused = bitsOf(control.reuse).map((operand) => 'ABCD'[operand]);
  return [
    control.wait && `It waits until ${listed(bitsOf(control.wait).map((index) => `SB${index}`))} ${control.wait & (control.wait - 1) ? 'are' : 'is'} zero.`,
    control.stall ? `Its stall count is ${control.stall}: the cycles until the warp's next instruction.` : 'Its stall count is 0.',
    control.yield && 'It yields: the scheduler should go on to another warp.',
    control.write !== NO_COUNTER && `It raises counter SB${control.write} until its result is written.`,
    control.read !== NO_COUNTER && `It raises counter SB${control.read} until its sources are read.`,
    reused.length && `It leaves operand ${listed(reused)} in the reuse cache.`,
  ].filter((sentence) => typeof sentence === 'string');
}

/** @import {Launch} from './launch.js' */
import { html, note } from './dom.js';
import { number } from './format.js';

/** @param {Launch} launch */
export function missingWindow(launch) {
  return note(launch.data.sm === null
    ? 'This launch had no block on the SM that was recorded. Choose another with --window-sm.'
    : `This launch had no warp on SM ${launch.data.sm} in the window. Choose earlier cycles with --window.`);
}

/** Says what was recorded, and how to see more. @param {Launch} launch */
export function windowNote(launch) {
  const goesOn = launch.data.blocks.some(([sm, , , end]) => sm === launch.data.sm && end > launch.end);
  return note(`Recorded: SM ${launch.data.sm}, cycles ${number(launch.first)} to ${number(launch.end - 1)} of `,
    `${number(launch.runningCycles)}, counted from the launch's first block. `,
    goesOn && ['For what follows, add ', html('code', {}, `--window ${launch.end}..`)]);
}

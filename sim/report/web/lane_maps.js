// One memory access: its 32 lanes on the banks of shared memory, or on the sectors of cache lines.
/** @import {Launch} from './launch.js' */
/** @import {Issue, Pattern} from './types.js' */
import { box, drawing, html, label, note, svg } from './dom.js';
import { bitsOf, counted, groupBy, number, range } from './format.js';
import { SECTOR_BYTES } from './units.js';

const LEFT = 160;
const WIDTH = LEFT + 32 * 26 + 4;
const LINE_BYTES = 128;
const WORD_BYTES = 4;

/** @typedef {{lane: number, address: number, pass: number}} Access */

/** @param {Issue} issue @param {Pattern} pattern @returns {Access[]} */
function accessesOf(issue, pattern) {
  const lanes = bitsOf(issue.lanes);
  return pattern.offsets.map((offset, index) => ({ lane: lanes[index], address: issue.address + offset, pass: pattern.passes[index] }));
}

/** A cell shows the number of its lane, or a count if several lanes share it. @param {Access[]} accesses @param {number} x @param {number} y @param {number} width @param {number} height */
function laneCell(accesses, x, y, width, height) {
  const lanes = accesses.map(({ lane }) => lane);
  return svg('g', { class: lanes.length > 1 ? 'lane shared-word' : 'lane', 'data-lanes': lanes.join(' ') },
    svg('title', {}, `${lanes.length > 1 ? 'Lanes' : 'Lane'} ${lanes.join(', ')}: 0x${accesses[0].address.toString(16)}`),
    box(x + 1, y + 1, width - 2, height - 2, ''), label(x + width / 2, y + height / 2, lanes.length > 1 ? `×${lanes.length}` : lanes[0], 'middle'));
}

/** @param {number} rows */
function rowHeight(rows) {
  return rows > 16 ? 18 : 28;
}

/** @param {Launch} launch @param {Issue} issue @param {Access[]} accesses */
function bankMap(launch, issue, accesses) {
  const banks = launch.setting('shared.banks');
  const isNarrow = launch.run.config['shared.bank_mode'] !== 'wide' && !launch.data.wide_banks;
  const bankBytes = isNarrow ? WORD_BYTES : launch.setting('shared.bank_bytes');
  const words = Math.max(1, (issue.row.lane_bytes ?? WORD_BYTES) / bankBytes);
  const cells = groupBy(accesses.flatMap((access) => range(words).map((word) => ({
    ...access, bank: (Math.floor(access.address / bankBytes) + word) % banks,
  }))), ({ pass, bank }) => `${pass} ${bank}`);
  const passes = Math.max(issue.passes, ...accesses.map(({ pass }) => pass + 1));
  const [width, height] = [(WIDTH - LEFT - 4) / banks, rowHeight(passes)];
  return [
    html('p', { class: 'reason' }, `${counted(accesses.length, 'lane')} take ${counted(issue.passes, 'pass', 'passes')}`,
      issue.conflicts ? `, ${number(issue.conflicts)} of them because lanes want different words of one bank.` : ', with no bank conflict.'),
    drawing(WIDTH, 26 + passes * height, 'Lanes on banks, pass by pass',
      label(LEFT - 10, 11, 'Bank', 'end soft'), range(banks).map((bank) => label(LEFT + (bank + 0.5) * width, 11, bank, 'middle soft')),
      range(passes).map((pass) => svg('g', { 'data-pass': pass }, box(LEFT, 24 + pass * height + 1, banks * width, height - 2, 'track'),
        label(LEFT - 10, 24 + (pass + 0.5) * height, `Pass ${pass + 1}`, 'end soft'))),
      [...cells.values()].map((cell) => laneCell(cell, LEFT + cell[0].bank * width, 24 + cell[0].pass * height, width, height))),
    note(`A bank serves one word of ${bankBytes} bytes in a pass. Each cell names its lane; ×N means that N lanes share it.`),
  ];
}

/** Local memory is interleaved: a line holds the same word of all 32 stacks. @param {Access} access */
function interleaved(access) {
  return { ...access, address: Math.floor(access.address / WORD_BYTES) * LINE_BYTES + access.lane * WORD_BYTES };
}

/** @param {Launch} launch @param {Issue} issue @param {Access[]} accesses @param {boolean} isLocal */
function sectorMap(launch, issue, accesses, isLocal) {
  const bytes = issue.row.lane_bytes ?? WORD_BYTES;
  const words = accesses.flatMap((access) => range(Math.ceil(bytes / WORD_BYTES)).map((word) => ({ ...access, address: access.address + word * WORD_BYTES })));
  const lines = [...groupBy(isLocal ? words.map(interleaved) : words, ({ address }) => Math.floor(address / LINE_BYTES))];
  const [width, height] = [(WIDTH - LEFT - 4) / 32, rowHeight(lines.length)];
  const perPass = isLocal ? 1 : launch.setting('l1.tags_per_pass');
  const rows = lines.map(([line, inLine], index) => {
    const y = 24 + index * height;
    const byWord = groupBy(inLine, ({ address }) => Math.floor(address % LINE_BYTES / WORD_BYTES));
    const isTouched = (/** @type {number} */ sector) => [...byWord.keys()].some((word) => word >> 3 === sector);
    return svg('g', {},
      index % perPass === 0 && label(2, y + height / 2, `Lookup ${index / perPass + 1}`, 'soft'),
      label(LEFT - 10, y + height / 2, `…${(line * LINE_BYTES).toString(16).slice(-6)}`, 'end soft code'),
      range(4).map((sector) => box(LEFT + sector * 8 * width, y, 8 * width - 1, height - 1, isTouched(sector) ? 'sector' : 'track')),
      [...byWord].map(([word, cell]) => laneCell(cell, LEFT + word * width, y, width, height - 1)));
  });
  const wanted = isLocal ? accesses.length * bytes : new Set(accesses.map(({ address }) => address)).size * bytes;
  return [
    html('p', { class: 'reason' }, `${counted(accesses.length, 'lane')} touch ${counted(issue.sectors, 'sector')} in ${counted(lines.length, 'line')}: `,
      `${number(issue.sectors * SECTOR_BYTES)} bytes move for the ${number(wanted)} that they want. `,
      `L1 takes ${counted(issue.passes, 'pass', 'passes')}, and ${counted(issue.l2Sectors, 'sector goes', 'sectors go')} on to L2.`),
    drawing(WIDTH, 26 + lines.length * height, 'Lanes on the sectors of cache lines',
      label(LEFT - 10, 11, 'Line', 'end soft'), range(4).map((sector) => label(LEFT + (sector + 0.5) * 8 * width, 11, `Sector ${sector}`, 'middle soft')), rows),
    note(`A line has four sectors of 32 bytes, and an outlined sector moves whole. L1 looks up ${counted(perPass, 'line')} in a pass, and needs more passes where the words lie in the same banks.`),
  ];
}

/** @param {Launch} launch @param {Issue} issue @param {Pattern} pattern */
export function laneMap(launch, issue, pattern) {
  const accesses = accessesOf(issue, pattern);
  return pattern.space === 'shared' ? bankMap(launch, issue, accesses) : sectorMap(launch, issue, accesses, pattern.space === 'local');
}

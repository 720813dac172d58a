// The chip's GPCs, TPCs and SMs, and when each SM had blocks.
/** @import {Launch} from './launch.js' */
import { card, drawing, html, label, note, svg } from './dom.js';
import { clamp, counted, groupBy, number, range, roundStep, sum } from './format.js';

const WIDTH = 900;
const LEFT = 62;

/** The SMs of each TPC of each GPC. @param {Launch} launch */
function hierarchy(launch) {
  const tpcs = [...groupBy(range(launch.setting('gpu.sms')), (sm) => Math.floor(sm / launch.setting('gpu.sms_per_tpc')))];
  return [...groupBy(tpcs, ([tpc]) => tpc % launch.setting('gpu.gpcs')).values()].map((gpc) => gpc.map(([, sms]) => sms));
}

/** @param {Launch} launch @param {number[][][]} gpcs */
function blocksOverTime(launch, gpcs) {
  const order = gpcs.flat(2);
  const smHeight = clamp(280 / order.length, 2, 50);
  const bottom = smHeight * order.length;
  const slots = launch.data.blocks.reduce((most, [, slot]) => Math.max(most, slot + 1), 1);
  const x = (/** @type {number} */ cycle) => LEFT + (WIDTH - LEFT - 24) * cycle / launch.runningCycles;
  const rowOf = new Map(order.map((sm, row) => [sm, row]));
  const height = (smHeight - (smHeight > 8 ? 4 : 0.5)) / slots;
  const bars = launch.data.blocks.map(([sm, slot, start, end]) => `M${x(start)} ${(rowOf.get(sm) ?? 0) * smHeight + slot * height}h${
    Math.max(0.5, x(end) - x(start) - 0.8)}v${height > 3 ? height - 0.8 : height}H${x(start)}z`);
  const names = smHeight >= 14
    ? order.map((sm, row) => label(LEFT - 8, (row + 0.5) * smHeight, `SM ${sm}`, 'end soft'))
    : gpcs.map((gpc, index) => label(LEFT - 8, ((rowOf.get(gpc[0][0]) ?? 0) + gpc.flat().length / 2) * smHeight, `GPC ${index}`, 'end soft'));
  const step = roundStep(launch.runningCycles / 8);
  const cursor = svg('path', { class: 'cursor' });
  const picture = drawing(WIDTH, bottom + 24, 'Blocks on each SM over time',
    svg('path', { d: bars.join(''), class: 'blocks' }), names, cursor,
    range(Math.floor(launch.runningCycles / step) + 1).map((tick) => label(x(tick * step), bottom + 13, number(tick * step), 'middle soft')));
  return { picture, moveCursor: (/** @type {number} */ cycle) => cursor.setAttribute('d', `M${x(cycle)} 0V${bottom + 3}`) };
}

/** @param {Launch} launch */
export function chipMap(launch) {
  const gpcs = hierarchy(launch);
  const cells = range(launch.setting('gpu.sms')).map((sm) => html('span', { class: sm === launch.data.sm ? 'sm recorded' : 'sm' }));
  const chip = html('div', { class: 'chip-map' }, gpcs.map((gpc, index) => html('div', { class: 'gpc' },
    html('span', { class: 'name' }, `GPC ${index}`), gpc.map((sms) => html('span', { class: 'tpc' }, sms.map((sm) => cells[sm]))))));
  const { picture, moveCursor } = blocksOverTime(launch, gpcs);
  const slider = html('input', { type: 'range', min: 0, max: launch.runningCycles, value: launch.runningCycles >> 1, 'aria-label': 'Cycle of the map' });
  const caption = html('span');

  function show() {
    const cycle = Number(slider.value);
    const resident = groupBy(launch.data.blocks.filter(([, , start, end]) => start <= cycle && cycle < end), ([sm]) => sm);
    cells.forEach((cell, sm) => {
      const blocks = resident.get(sm)?.length ?? 0;
      cell.textContent = String(blocks);
      cell.title = `SM ${sm}: ${counted(blocks, 'block')}`;
      cell.style.setProperty('--full', `${100 * blocks / launch.kernel.blocks_per_sm}%`);
    });
    caption.textContent = `Cycle ${number(cycle)}: ${counted(sum([...resident.values()].map(({ length }) => length)), 'block')}`;
    moveCursor(cycle);
  }
  slider.addEventListener('input', show);
  show();
  return card('Blocks on the chip', chip, html('label', { class: 'slider' }, caption, slider), picture,
    note('Each square is an SM, grouped by TPC, with the number of its blocks. The outlined one is recorded in detail. ',
      launch.data.blocks.some((run) => run[4] > 1) && 'A bar stands for several blocks in a row.'));
}

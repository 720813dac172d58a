/** @import {Launch} from './launch.js' */
import { card, html, table, tableRow } from './dom.js';
import { number, ratio } from './format.js';
import { factorInWords, pace, titlesOf } from './pairing.js';

/** @type {[string, number, (launch: Launch) => number][]} Name, decimals and value. The first few are times. */
const MEASURES = [
  ['Time, µs', 2, ({ kernel }) => kernel.time_us],
  ['Cycles', 0, ({ kernel }) => kernel.cycles],
  ['Cycles after the launch', 0, (launch) => launch.runningCycles],
  ['Energy, µJ', 1, ({ kernel }) => (kernel.energy_j ?? 0) * 1e6],
  ['Power, W', 1, ({ kernel }) => kernel.power_w ?? 0],
  ['Warp instructions', 0, ({ kernel }) => kernel.warp_instructions],
  ['Active lanes', 1, (launch) => launch.metric('smsp__thread_inst_executed_pred_on_per_inst_executed.ratio')],
  ['Warps on a busy SM', 1, (launch) => launch.metric('sm__warps_active.avg.per_cycle_active')],
  ['Sectors a request', 1, (launch) => ratio(launch.metric('l1tex__t_sectors.sum'), launch.metric('l1tex__t_requests.sum'))],
  ['Shared memory passes', 0, (launch) => launch.metric('l1tex__data_pipe_lsu_wavefronts_mem_shared.sum')],
  ['DRAM bytes', 0, (launch) => launch.metric('dram__bytes.sum')],
];
const TIMES = 3;

/** @param {number} first @param {number} second */
function change(first, second) {
  return first && second ? factorInWords(first, second, ['the same', 'fewer', 'more']) : '';
}

/** @param {Launch} left @param {Launch} right */
export function comparison(left, right) {
  const sameClock = left.setting('gpu.clock_mhz') === right.setting('gpu.clock_mhz');
  const rows = MEASURES.flatMap(([name, decimals, value], index) => {
    const compare = !index || (index < TIMES && sameClock) ? pace : change;
    const [first, second] = [value(left), value(right)];
    return first || second ? [tableRow([name, number(first, decimals), number(second, decimals), compare(first, second)])] : [];
  });
  const [first, second] = titlesOf([left, right]);
  const outcome = pace(left.kernel.time_us, right.kernel.time_us);
  return card('Side by side',
    html('p', { class: 'outcome' }, `${second} is `, html('strong', {}, outcome), ` ${outcome === 'as fast' ? 'as' : 'than'} ${first}.`),
    table(['', first, second, 'The second'], rows, 'comparison'));
}

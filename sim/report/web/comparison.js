/** @import {Launch} from './launch.js' */
import { card, table, tableRow } from './dom.js';
import { number, ratio } from './format.js';

/** @type {[string, number, (launch: Launch) => number][]} Name, decimals and value. */
const MEASURES = [
  ['Time, µs', 2, ({ kernel }) => kernel.time_us],
  ['Cycles', 0, ({ kernel }) => kernel.cycles],
  ['Cycles after the launch', 0, (launch) => launch.runningCycles],
  ['Warp instructions', 0, ({ kernel }) => kernel.warp_instructions],
  ['Active lanes', 1, (launch) => launch.metric('smsp__thread_inst_executed_pred_on_per_inst_executed.ratio')],
  ['Warps on a busy SM', 1, (launch) => launch.metric('sm__warps_active.avg.per_cycle_active')],
  ['Sectors a request', 1, (launch) => ratio(launch.metric('l1tex__t_sectors.sum'), launch.metric('l1tex__t_requests.sum'))],
  ['Shared memory passes', 0, (launch) => launch.metric('l1tex__data_pipe_lsu_wavefronts_mem_shared.sum')],
  ['DRAM bytes', 0, (launch) => launch.metric('dram__bytes.sum')],
];

/** @param {Launch} left @param {Launch} right */
export function comparison(left, right) {
  const rows = MEASURES.filter(([, , value]) => value(left) || value(right)).map(([name, decimals, value]) => tableRow([
    name, number(value(left), decimals), number(value(right), decimals), value(left) ? `${number(value(right) / value(left), 2)} ×` : '',
  ]));
  return card('Side by side', table(['', left.title, right.title, 'Second over first'], rows, 'comparison'));
}

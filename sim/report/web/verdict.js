// One sentence on what holds the kernel back, from its counters. `smsim explain` finds it by experiment.
/** @import {Launch} from './launch.js' */
import { greatest, ratio } from './format.js';
import { memoryLevels, pipePercent, PIPES, unitName } from './units.js';

const SATURATED_PERCENT = 65;
/** @type {Record<string, string>} */
const WAITS = {
  long_scoreboard: 'waiting for global memory',
  short_scoreboard: 'waiting for shared memory, the SFU or special registers',
  wait: 'waiting for their own previous instructions',
  barrier: 'waiting at barriers',
  no_instruction: 'waiting for their instructions to be fetched',
  imc_miss: 'waiting for constants',
  gmma: 'waiting for matrix products',
  lg_throttle: 'waiting for room in the queue to global memory',
  mio_throttle: 'waiting for room in the queue to shared memory or the SFU',
  math_pipe_throttle: 'waiting for a busy pipe',
  branch_resolving: 'waiting for branches',
  drain: 'waiting for their last memory operations',
};
/** @type {Record<string, string>} */
const FLAWS = {
  divergence: 'divergence',
  local_array: 'an array in local memory',
  spills: 'registers that are spilled to local memory',
  accidental_fp64: 'arithmetic in double precision',
  bank_conflicts: 'bank conflicts in shared memory',
  uncoalesced: 'uncoalesced accesses',
};

/** @param {number} value */
function whole(value) {
  return `${Math.round(Math.min(value, 100))}%`;
}

/** @param {Launch} launch */
function sharedMemoryRemark(launch) {
  const conflicts = ratio(launch.metric('l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum'),
    launch.metric('l1tex__data_pipe_lsu_wavefronts_mem_shared.sum'));
  return conflicts > 0.1 ? `, and ${whole(100 * conflicts)} of its passes are bank conflicts` : '';
}

/** @param {Launch} launch */
function coalescingRemark(launch) {
  const total = (/** @type {'sectors' | 'excess_sectors'} */ field) => launch.code.reduce((all, row) => all + (row[field] ?? 0), 0);
  const excess = ratio(total('excess_sectors'), total('sectors'));
  return excess > 0.25 ? `, and ${whole(100 * excess)} of the sectors are asked for only because accesses are scattered` : '';
}

/** How busy each resource is while the blocks run. @param {Launch} launch */
function loads(launch) {
  const seconds = launch.runningCycles / launch.setting('gpu.clock_mhz') / 1e6;
  const smCycles = launch.metric('sm__cycles_active.avg') * launch.setting('gpu.sms');
  const sharedCycles = launch.metric('l1tex__data_pipe_lsu_wavefronts_mem_shared.sum') * launch.setting('shared.pass_cycles');
  const l1Cycles = launch.code.reduce((all, row) => all + (row.sectors ? row.passes ?? 0 : 0), 0) * launch.setting('l1.pass_cycles');
  const issue = launch.metric('sm__issue_active.avg.pct_of_peak_sustained_active') * launch.setting('sm.issue_cycles');
  const scattered = coalescingRemark(launch);
  return [
    ...memoryLevels(launch).map(({ name, bytes, bandwidth }) => ({ name: `${name} bandwidth`, remark: scattered, busy: 100 * bytes / seconds / bandwidth })),
    { name: 'L1 bandwidth', remark: scattered, busy: 100 * ratio(l1Cycles, smCycles) },
    { name: 'shared memory', remark: sharedMemoryRemark(launch), busy: 100 * ratio(sharedCycles, smCycles) },
    { name: 'the rate of issue', remark: '', busy: issue },
    ...PIPES.map((pipe) => ({ name: `the ${unitName(launch, pipe)} pipe`, remark: '', busy: pipePercent(launch, pipe) })),
  ];
}

/** A flaw that costs this much is the verdict, unless a unit is saturated. */
const DECISIVE_PERCENT = 25;

/** @param {Launch} launch */
function bound(launch) {
  const { kernel } = launch;
  const flaw = launch.data.flaws?.find(({ pc, percent }) => pc !== undefined && percent >= DECISIVE_PERCENT);
  const busiest = greatest(loads(launch), ({ busy }) => busy);
  if (busiest && busiest.busy >= SATURATED_PERCENT) {
    return `bound by ${busiest.name}, which is ${whole(busiest.busy)} used while its blocks run${busiest.remark}`;
  }
  if (flaw) return `held back by ${FLAWS[flaw.kind]}`;
  const state = greatest(launch.states.slice(2), ({ name }) => kernel.stalls[name]) ?? launch.states[0];
  const share = 100 * ratio(kernel.stalls[state.name], kernel.warp_cycles);
  const remark = state.name.startsWith('l') ? coalescingRemark(launch) : state.name.startsWith('s') ? sharedMemoryRemark(launch) : '';
  return `bound by latency: no unit is over ${whole(Math.ceil(busiest?.busy ?? 0))} used, and its warps spend ${whole(share)} of their time ${
    WAITS[state.name] ?? `in the state ${state.name}`}${remark}`;
}

/** @param {Launch} launch */
export function verdict(launch) {
  const { kernel } = launch;
  if (!kernel.finished) return 'This kernel did not finish, so its figures cover only the part that ran.';
  const launchShare = 100 * ratio(kernel.launch_cycles, kernel.cycles);
  const [blocks, sms] = [launch.metric('launch__grid_size'), launch.setting('gpu.sms')];
  const reach = blocks < sms ? `uses only ${blocks} of the ${sms} SMs, where it ` : '';
  return launchShare >= 50
    ? `The launch itself is ${whole(launchShare)} of this short kernel; the rest ${reach}is ${bound(launch)}.`
    : `This kernel ${reach}is ${bound(launch)}.`;
}

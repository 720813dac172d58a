// Which units a configuration's SM has, and which of them an instruction is in.
/** @import {Launch} from './launch.js' */
/** @import {Issue} from './types.js' */
import { unitName } from './units.js';

/** @typedef {{id: string, name: string, kind: string, lanes?: number, size?: string}} Part Lanes are the whole SM's. */

/** Fermi's and Kepler's schedulers share one pool of units; later SMs are cut into sub-cores. @param {Launch} launch */
export function hasSubcores(launch) {
  return !launch.setting('sm.operand_collectors');
}

/** @param {Launch} launch @param {string} id @param {string} kind @param {string} [lanesKey] @returns {Part} */
function pipe(launch, id, kind, lanesKey) {
  return { id, kind, name: unitName(launch, id), lanes: lanesKey ? launch.setting(lanesKey) : undefined };
}

/** The units that a scheduler issues to directly. @param {Launch} launch @returns {Part[]} */
export function pipesOf(launch) {
  const { config } = launch.run;
  const half = { ...pipe(launch, 'fma', 'float'), lanes: launch.setting('sm.fp32_lanes') / 2 };
  return [
    pipe(launch, 'alu', 'integer', config['sm.int32_pipe'] === 'alu' ? 'sm.int32_lanes' : undefined),
    config['sm.light_alu_lanes'] ? pipe(launch, 'alu_light', 'integer', 'sm.light_alu_lanes') : [],
    config['sm.fp32_split']
      ? [{ ...half, id: 'fma_heavy', name: 'FP32 heavy' }, { ...half, name: 'FP32 light' }]
      : pipe(launch, 'fma', 'float', 'sm.fp32_lanes'),
    config['sm.fp16_pipe'] === 'own' || !config['sm.fp16_pipe'] ? pipe(launch, 'fp16', 'float', 'sm.fp16_lanes') : [],
    config['sm.fp64_shared'] ? [] : pipe(launch, 'fp64', 'double', 'sm.fp64_lanes'),
    config['tensor.cores'] ? pipe(launch, 'tensor', 'tensor') : [],
    config['tcgen05.memory_columns'] ? pipe(launch, 'tensor_memory', 'registers') : [],
    pipe(launch, 'xu', 'special', 'sm.sfu_lanes'),
    config['sm.uniform_lanes'] ? pipe(launch, 'uniform', 'integer') : [],
    { id: 'control', name: 'Branch, special', kind: 'front' },
    { id: 'queue', name: 'LD/ST queue', kind: 'memory', lanes: launch.setting('lsu.lanes') },
  ].flat();
}

/** The units that all schedulers share. @param {Launch} launch @returns {Part[]} */
export function sharedPartsOf(launch) {
  const { config } = launch.run;
  const l1Size = `${config['l1.size_kib']} KiB${config['l1.unified'] ? ' with shared' : ''}`;
  return [
    config['sm.fp64_shared'] ? pipe(launch, 'fp64', 'double', 'sm.fp64_lanes') : [],
    { id: 'constant', name: 'Constant cache', kind: 'memory', size: `${config['constant.size_kib']} KiB` },
    { id: 'texture', name: 'Texture', kind: 'memory', lanes: launch.setting('texture.units') },
    config['tma.queue_entries'] ? { id: 'bulk', name: 'Bulk copies (TMA)', kind: 'tensor' } : [],
    config['tcgen05.memory_columns'] ? { id: 'queued', name: 'tcgen05 queue', kind: 'tensor' } : [],
    { id: 'shared', name: 'Shared memory', kind: 'memory', size: `${config['shared.size_kib']} KiB, ${config['shared.banks']} banks` },
    { id: 'l1', name: 'L1 cache', kind: 'memory', size: l1Size },
    { id: 'beyond', name: 'Out to L2 and DRAM', kind: 'outside' },
  ].flat();
}

/** @param {Issue} issue */
function unitOf(issue) {
  if (issue.row.kind === 'bulk' || issue.row.kind === 'queued') return issue.row.kind;
  if (issue.gate === 'global') return issue.pattern?.space === 'shared' ? 'shared' : issue.l2Sectors ? 'beyond' : 'l1';
  return ['cbu', 'adu', 'none'].includes(issue.gate) ? 'control' : issue.gate;
}

/** The part that holds an instruction in flight, and how far through it is. @param {Issue} issue @param {number} cycle */
export function placeOf(issue, cycle) {
  const usesQueue = issue.gate === 'global' || issue.gate === 'shared';
  const isQueued = usesQueue && cycle <= issue.start && issue.start < issue.ready - 1;
  const [from, last] = isQueued ? [issue.cycle, issue.start] : [issue.start, issue.ready - 1];
  return { part: isQueued ? 'queue' : unitOf(issue), progress: Math.max(0, (cycle - from) / Math.max(1, last - from)) };
}

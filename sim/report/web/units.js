// The pipes and the levels of memory: their names, which differ by generation, and their use.
/** @import {Launch} from './launch.js' */

/** @param {Launch} launch @param {string} pipe A gate, or a pipe of the metrics. */
export function unitName(launch, pipe) {
  const hasOwnIntegerPipe = launch.run.config['sm.int32_pipe'] === 'alu';
  /** @type {Record<string, string>} */
  const names = {
    alu: hasOwnIntegerPipe ? 'INT32' : 'Shift, compare',
    fma: hasOwnIntegerPipe ? 'FP32' : 'FP32 + INT32',
    alu_light: 'INT32 light',
    tensor_memory: 'Tensor memory',
    fma_heavy: 'FP32 heavy',
    fp16: 'FP16',
    fp64: 'FP64',
    tensor: 'Tensor',
    uniform: 'Uniform',
    cbu: 'Branch',
    xu: 'SFU',
    adu: 'Special',
    lsu: 'LD/ST',
    tex: 'Texture',
    texture: 'Texture',
    constant: 'Constant',
    shared: 'Shared memory',
    global: 'Global memory',
  };
  return names[pipe] ?? pipe;
}

export const PIPES = ['alu', 'fma', 'fp16', 'fp64', 'tensor', 'xu', 'lsu', 'tex', 'uniform', 'cbu', 'adu'];

/** @param {Launch} launch @param {string} pipe */
export function pipePercent(launch, pipe) {
  return launch.metric(`sm__inst_executed_pipe_${pipe}.avg.pct_of_peak_sustained_active`);
}

export const SECTOR_BYTES = 32;

/** The bytes that each level moved, and how many it can move in a second. @param {Launch} launch */
export function memoryLevels(launch) {
  const l2Mhz = Math.min(Math.max(launch.setting('gpu.clock_mhz'), launch.setting('l2.min_clock_mhz') || 0),
    launch.setting('l2.max_clock_mhz'));
  return [
    { name: 'DRAM', mark: '●', bytes: launch.metric('dram__bytes.sum'), bandwidth: launch.setting('dram.bandwidth_gbs') * 1e9 },
    { name: 'L2', mark: '■', bytes: launch.metric('lts__t_sectors_srcnode_gpc.sum') * SECTOR_BYTES, bandwidth: launch.setting('l2.bytes_per_cycle') * 1e6 * l2Mhz },
  ];
}

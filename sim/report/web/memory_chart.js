/** @import {Launch} from './launch.js' */
import { box, card, drawing, label, svg } from './dom.js';
import { number, percent, ratio, scaled, sum } from './format.js';
import { SECTOR_BYTES } from './units.js';

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} kind @param {...string} lines */
function node(x, y, width, height, kind, ...lines) {
  const top = y + height / 2 - 9 * (lines.length - 1);
  return svg('g', {}, box(x, y, width, height, `part ${kind}`),
    lines.map((line, index) => label(x + width / 2, top + 18 * index, line, index ? 'middle soft' : 'middle strong')));
}

/**
 * An unused path is dotted.
 * @param {string} key @param {number} from @param {number} to @param {number} y @param {number} amount @param {string} above @param {string} [below]
 */
function arrow(key, from, to, y, amount, above, below) {
  const back = Math.sign(from - to) * 10;
  return svg('g', { class: amount ? 'arrow' : 'arrow unused', 'data-key': key },
    svg('path', { d: `M${from} ${y}H${to + back}`, class: 'shaft' }),
    svg('path', { d: `M${to} ${y}l${back} -5v10z`, class: 'head' }),
    amount > 0 && [label((from + to) / 2, y - 11, above, 'middle'), below && label((from + to) / 2, y + 13, below, 'middle strong')]);
}

/** The requests of some kinds of access to L1. @param {Launch} launch @param {string} name @param {string[]} kinds @param {number} y @param {boolean} reads */
function l1Arrow(launch, name, kinds, y, reads) {
  const total = (/** @type {string} */ counter, suffix = '') => sum(kinds.map((kind) => launch.metric(`l1tex__t_${counter}_pipe_${kind}${suffix}.sum`)));
  const hits = 100 * ratio(total('sectors', '_lookup_hit'), total('sectors'));
  const [from, to] = reads ? [330, 104] : [104, 330];
  return arrow(name, from, to, y, total('requests'),
    `${number(total('requests'))} ${reads ? 'loads' : 'stores'}, ${scaled(total('sectors') * SECTOR_BYTES, 'B')}`, reads ? `${percent(hits)} hit` : undefined);
}

/** @param {Launch} launch */
export function memoryChart(launch) {
  const l2Bytes = (/** @type {string[]} */ ...kinds) => SECTOR_BYTES * sum(kinds.map((kind) => launch.metric(`lts__t_sectors_srcnode_gpc_op_${kind}.sum`)));
  const dram = (/** @type {string} */ kind) => launch.metric(`dram__bytes_${kind}.sum`);
  const passes = launch.metric('l1tex__data_pipe_lsu_wavefronts_mem_shared.sum');
  const conflicts = launch.metric('l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum');
  const written = l2Bytes('write', 'atom', 'red');
  return card('Memory', drawing(900, 330, 'Traffic between the levels of memory',
    node(4, 10, 100, 86, 'front', 'Global'), node(4, 104, 100, 86, 'front', 'Local'),
    node(4, 198, 100, 52, 'front', 'Texture'), node(4, 266, 100, 56, 'front', 'Shared'),
    node(330, 10, 110, 240, 'memory', 'L1', `${percent(launch.metric('l1tex__t_sector_hit_rate.pct'))} hit`),
    node(330, 266, 110, 56, 'memory', 'Shared', `${launch.setting('shared.banks')} banks`),
    node(570, 10, 100, 240, 'memory', 'L2', `${number(launch.setting('l2.size_kib'))} KiB`),
    node(796, 10, 100, 240, 'memory', 'DRAM', `${number(launch.setting('dram.bandwidth_gbs'))} GB/s`),
    l1Arrow(launch, 'global loads', ['lsu_mem_global_op_ld'], 34, true),
    l1Arrow(launch, 'global stores', ['st', 'atom', 'red'].map((kind) => `lsu_mem_global_op_${kind}`), 84, false),
    l1Arrow(launch, 'local loads', ['lsu_mem_local_op_ld'], 128, true),
    l1Arrow(launch, 'local stores', ['lsu_mem_local_op_st'], 178, false),
    l1Arrow(launch, 'texture', ['tex_mem_texture'], 224, true),
    arrow('shared', 104, 330, 294, passes, `${number(passes)} passes`, `${number(conflicts)} are conflicts`),
    arrow('L2 reads', 570, 440, 90, l2Bytes('read'), scaled(l2Bytes('read'), 'B'), `${percent(launch.metric('lts__t_sector_hit_rate.pct'))} hit`),
    arrow('L2 writes', 440, 570, 170, written, scaled(written, 'B')),
    arrow('DRAM reads', 796, 670, 90, dram('read'), scaled(dram('read'), 'B'), `${percent(launch.metric('dram__throughput.avg.pct_of_peak_sustained_elapsed'))} of peak`),
    arrow('DRAM writes', 670, 796, 170, dram('write'), scaled(dram('write'), 'B'))));
}

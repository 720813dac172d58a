/** @import {Launch} from './launch.js' */
/** @import {Row} from './types.js' */
import { logScale } from './axes.js';
import { card, drawing, label, note, svg } from './dom.js';
import { greatest, groupBy, mnemonicOf, number, percent, scaled, sum } from './format.js';
import { memoryLevels } from './units.js';

const WIDTH = 480;
const HEIGHT = 330;
const PLOT = { left: 58, right: WIDTH - 20, top: 40, bottom: HEIGHT - 46 };
/** The least factor between a point and the edge of the plot. */
const MARGIN = 1.5;
/** @type {Record<string, [string, number]>} Precision, and operations a lane. */
const ARITHMETIC = {
  FFMA: ['FP32', 2], FADD: ['FP32', 1], FMUL: ['FP32', 1],
  DFMA: ['FP64', 2], DADD: ['FP64', 1], DMUL: ['FP64', 1],
  HFMA2: ['FP16', 4], HADD2: ['FP16', 2], HMUL2: ['FP16', 2],
};

/** The row's operations, and how many of its kind an SM can do in a cycle. @param {Launch} launch @param {Row} row */
function workOf(launch, row) {
  if (row.multiplies) {
    const copies = row.gate === 'tensor' || !launch.setting('sm.fp64_shared') ? launch.setting('sm.schedulers') : 1;
    return [{ kind: 'Tensor', operations: 2 * row.multiplies * row.executed, peak: 2 * row.multiplies * copies / row.interval }];
  }
  const arithmetic = ARITHMETIC[mnemonicOf(row).replace(/(_?32I)?(\..*)?$/, '')];
  // Compilers load constants with an HFMA2 of -RZ and RZ.
  if (!arithmetic || row.text.includes('-RZ, RZ')) return [];
  const [kind, each] = arithmetic;
  return [{ kind, operations: each * row.lanes, peak: launch.setting(`sm.${kind.toLowerCase()}_lanes`) * (kind === 'FP16' ? 4 : 2) }];
}

/** A tcgen05 product gets its shape at run time, so its row does not have it. @param {Launch} launch */
function queuedWork(launch) {
  if (!launch.code.some((row) => row.kind === 'queued' && row.executed)) return [];
  const peak = 2 * launch.setting('tensor.cores') * launch.setting('tensor.fp16_fma_per_core');
  return [{ kind: 'FP16 tensor', operations: 2 * launch.metric('smsim__tensor_fp16_multiplies.sum'), peak }];
}

/** The kind of arithmetic that needs most of its unit's time, or else all instructions. @param {Launch} launch */
function mainWork(launch) {
  const works = [...launch.code.flatMap((row) => workOf(launch, row)), ...queuedWork(launch)];
  const kinds = [...groupBy(works, ({ kind }) => kind)].map(([kind, rows]) => ({
    kind, unit: 'FLOP', operations: sum(rows.map(({ operations }) => operations)), peak: greatest(rows, ({ operations }) => operations)?.peak ?? 1,
  }));
  const issueRate = launch.setting('sm.schedulers') * launch.setting('sm.dispatch_units') / launch.setting('sm.issue_cycles');
  return greatest(kinds.filter(({ operations }) => operations), ({ operations, peak }) => operations / peak)
    ?? { kind: 'Issue', unit: 'instr', operations: launch.metric('smsp__thread_inst_executed_pred_on.sum'), peak: 32 * issueRate };
}

/** @param {Launch} launch */
export function roofline(launch) {
  const work = mainWork(launch);
  if (!work.operations) return card('Roofline', note('No instruction ran.'));
  const rate = work.operations / (launch.kernel.time_us / 1e6);
  const peak = work.peak * launch.setting('gpu.sms') * launch.setting('gpu.clock_mhz') * 1e6;
  const levels = memoryLevels(launch);
  const used = levels.filter(({ bytes }) => bytes);
  const x = logScale([...levels.map(({ bandwidth }) => peak / bandwidth / 8), peak / levels[0].bandwidth * 3,
    ...used.map(({ bytes }) => work.operations / bytes)], PLOT.left, PLOT.right, MARGIN);
  const y = logScale([rate, peak, peak / 10], PLOT.bottom, PLOT.top, MARGIN);

  const roofs = levels.map(({ name, bandwidth }) => {
    const start = Math.max(x.least, y.least / bandwidth);
    return svg('path', { class: `roof ${name}`, d: `M${x.at(start)} ${y.at(start * bandwidth)}L${x.at(peak / bandwidth)} ${y.at(peak)}H${PLOT.right}` });
  });
  const points = used.map(({ name, bytes, mark }) => label(x.at(work.operations / bytes), y.at(rate), mark, `middle point ${name}`));
  const keys = levels.map(({ name, mark, bandwidth }, index) => [
    svg('path', { class: `roof ${name}`, d: `M${PLOT.left + 210 * index} 12h26` }),
    label(PLOT.left + 32 + 210 * index, 12, `${mark} ${name} ${scaled(bandwidth, 'B/s')}`, name),
  ]);
  const intensities = used.map(({ name, bytes }) => `${number(work.operations / bytes, 2)} a byte of ${name}`);
  return card('Roofline',
    drawing(WIDTH, HEIGHT, 'Roofline',
      x.ticks.flatMap((tick) => [svg('path', { class: 'grid', d: `M${x.at(tick)} ${PLOT.top}V${PLOT.bottom}` }),
        label(x.at(tick), PLOT.bottom + 16, tick < 1 ? Number(tick.toPrecision(1)) : scaled(tick, ''), 'middle soft')]),
      y.ticks.flatMap((tick) => [svg('path', { class: 'grid', d: `M${PLOT.left} ${y.at(tick)}H${PLOT.right}` }),
        label(PLOT.left - 6, y.at(tick), scaled(tick, ''), 'end soft')]),
      label((PLOT.left + PLOT.right) / 2, HEIGHT - 10, `${work.unit} a byte`, 'middle soft'),
      label(PLOT.right - 4, y.at(peak) - 11, `${work.kind} peak ${scaled(peak, `${work.unit}/s`)}`, 'end'),
      roofs, keys.flat(), points),
    note(`${scaled(rate, `${work.unit}/s`)}, launch included: ${percent(100 * rate / peak)} of the peak`,
      intensities.length > 0 && `, at ${intensities.join(' and ')}`, '.'));
}

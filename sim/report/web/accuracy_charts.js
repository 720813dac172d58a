// Simulated against measured cycles.
/** @import {Scale} from './axes.js' */
/** @import {Child} from './dom.js' */
import { extent, linearScale, logScale } from './axes.js';
import { svg } from './dom.js';
import { canvas, colourOf, figure, figureText, labelsAlong, line, text, tooltip, verticalAxis } from './figure.js';
import { number } from './format.js';

/**
 * @typedef {{label: string, group: number, simulated: number, hardware: number, error_percent: number}} Pair
 *
 * @typedef {object} AccuracyChart
 * @property {'accuracy'} kind
 * @property {Pair[]} pairs A pair's group gives its colour.
 * @property {string[]} groups Their names, if the chart is to have a legend.
 */

const SIZE = 380;
const BAND_PERCENT = 10;
const BAND = { opacity: 0.1 };

/** @param {number} value @param {number} decimals */
function signedPercent(value, decimals) {
  return `${value > 0 ? '+' : ''}${number(value, decimals)}%`;
}

/**
 * Cycles on hardware run along the bottom.
 * @param {Pair[]} pairs @param {Scale} x @param {(pair: Pair) => number} heightOf
 * @param {string} name @param {ReturnType<typeof verticalAxis>} axis @param {Child[]} background
 */
function scatter(pairs, x, heightOf, name, axis, background) {
  return figure(canvas({ left: axis.left, top: 12, right: SIZE + 48, bottom: SIZE + 48 }, `${name} against cycles on hardware`,
    x.ticks.map((tick) => line(`M${x.at(tick)} 0v${SIZE}`, '#ddd')), axis.parts,
    labelsAlong(x.ticks.map(figureText), x.ticks.map(x.at), SIZE + 18),
    text(SIZE / 2, SIZE + 40, 'middle', 'Cycles on hardware'),
    text(SIZE - 6, SIZE - 8, 'end', `The grey band is within ${BAND_PERCENT}%`), background,
    pairs.map((pair) => svg('circle', { cx: x.at(pair.hardware).toFixed(1), cy: heightOf(pair).toFixed(1), r: 4, fill: colourOf(pair.group), opacity: 0.7 },
      tooltip(`${pair.label}: ${signedPercent(pair.error_percent, 1)}`)))));
}

/** Both axes have the same decades, so the diagonal is a perfect match. @param {Pair[]} pairs @param {string[]} groups @param {Scale} x */
function cyclesChart(pairs, groups, x) {
  const y = { ...x, at: (/** @type {number} */ value) => SIZE - x.at(value) };
  const band = x.at(1 + BAND_PERCENT / 100) - x.at(1);
  const legend = groups.flatMap((group, index) => [
    svg('circle', { cx: 14, cy: 17 * (index + 1), r: 4, fill: colourOf(index) }), text(24, 17 * (index + 1) + 4, 'start', group),
  ]);
  return scatter(pairs, x, ({ simulated }) => y.at(simulated), 'Cycles in smsim', verticalAxis(y, SIZE, SIZE, 'Cycles in smsim'), [
    svg('path', { d: `M0 ${SIZE}v${-band}L${SIZE - band} 0H${SIZE}v${band}L${band} ${SIZE}z`, ...BAND }),
    line(`M0 ${SIZE}L${SIZE} 0`, '#777'), ...legend,
  ]);
}

/** A linear axis shows the errors that the other chart's decades hide. @param {Pair[]} pairs @param {Scale} x */
function errorChart(pairs, x) {
  const steps = 3;
  const worst = extent([1, ...pairs.map((pair) => Math.abs(pair.error_percent))]).most;
  const y = linearScale(10 * Math.ceil(worst / steps / 10), -steps, steps, SIZE, 0);
  return scatter(pairs, x, (pair) => y.at(pair.error_percent), 'Error', verticalAxis(y, SIZE, SIZE, 'Error', (tick) => signedPercent(tick, 0)),
    [svg('rect', { y: y.at(BAND_PERCENT), width: SIZE, height: y.at(-BAND_PERCENT) - y.at(BAND_PERCENT), ...BAND })]);
}

/** @param {AccuracyChart} chart */
export function accuracyCharts(chart) {
  const pairs = chart.pairs.filter(({ simulated, hardware }) => simulated > 0 && hardware > 0);
  if (!pairs.length) return [];
  const x = logScale(pairs.flatMap(({ simulated, hardware }) => [simulated, hardware]), 0, SIZE, 1.01);
  return [cyclesChart(pairs, chart.groups, x), errorChart(pairs, x)];
}

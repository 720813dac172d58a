// Grouped bars: a group for each input of a suite and one for the mean, and in it a bar for each design.
import { extent, scaleFromZero } from './axes.js';
import { note, svg } from './dom.js';
import { canvas, colourOf, figure, figureText, line, text, tooltip, verticalAxis, widthOf } from './figure.js';

/**
 * @typedef {{value: number, least: number, most: number}} Figure
 * @typedef {'speedup' | 'energy'} Measure
 * @typedef {object} SuiteChart
 * @property {'suite'} kind
 * @property {string} baseline
 * @property {number} designs Beside the baseline. Only the first few have a series.
 * @property {string[]} groups The last is the mean.
 * @property {{name: string, figures: Partial<Record<Measure, Figure>>[]}[]} series
 */

const HEIGHT = 220;
const LEAST_WIDTH = 360;
const BAR = 12;
const GAP = 10;
const LEGEND_PITCH = 16;
/** @type {[Measure, string][]} */
const MEASURES = [['speedup', 'Speed-up'], ['energy', 'Relative energy']];

/** @param {Figure} shown */
function figureWithRange({ value, least, most }) {
  return `${figureText(value)}${least < most ? ` (${figureText(least)} to ${figureText(most)})` : ''}`;
}

/** @param {SuiteChart} suite @param {Measure} measure @param {string} name */
function groupedBars({ groups, series, baseline }, measure, name) {
  const pitch = Math.max(BAR * series.length + GAP, LEAST_WIDTH / groups.length);
  const wide = Math.min((pitch - GAP) / series.length, 3 * BAR);
  const width = pitch * groups.length;
  const y = scaleFromZero(extent([1, ...series.flatMap(({ figures }) => figures.map((of) => of[measure]?.most ?? 0))]).most, HEIGHT, 0);
  const axis = verticalAxis(y, width, HEIGHT, name);
  const bars = series.flatMap((design, index) => design.figures.flatMap(({ [measure]: shown }, group) => {
    if (!shown) return [];
    const x = pitch * (group + 0.5) + wide * (index + 0.5 - series.length / 2);
    return [
      svg('rect', { class: 'bar', x: x - wide / 2, y: y.at(shown.value), width: wide - 1, height: HEIGHT - y.at(shown.value), fill: colourOf(index) },
        tooltip(`${groups[group]}, ${design.name}: ${figureWithRange(shown)}`)),
      shown.least < shown.most && line(`M${x - 3.5} ${y.at(shown.most)}h6h-3V${y.at(shown.least)}h-3h6`, '#000', { class: 'interval' }),
    ];
  }));
  const names = groups.map((group) => group.replace(/\.smt$/, ''));
  const labels = names.map((label, group) => svg('text', {
    transform: `translate(${pitch * (group + 0.5) + 4} ${HEIGHT + 10}) rotate(-50)`, 'text-anchor': 'end',
    'font-weight': group === groups.length - 1 ? 'bold' : undefined,
  }, label));
  const top = LEGEND_PITCH * (series.length + 1) + 10;
  const legend = [...series.map((design) => design.name), `baseline: ${baseline}`];
  const longest = extent(names.map(widthOf)).most;
  return canvas({
    left: Math.max(axis.left, 0.65 * widthOf(names[0]) - pitch / 2), top, bottom: HEIGHT + 0.8 * longest + 20,
    right: Math.max(width, extent(legend.map(widthOf)).most + 24) + 10,
  }, `${name} over the suite`,
  axis.parts, bars, labels,
  line(`M${width - pitch} 0V${HEIGHT}`, '#777'),
  line(`M0 ${y.at(1)}h${width}`, '#000', { 'stroke-dasharray': '4 3' }),
  legend.flatMap((words, index) => {
    const at = LEGEND_PITCH * (index + 0.5) - top + 2;
    const style = index < series.length ? { 'stroke-width': 10 } : { 'stroke-dasharray': '4 3' };
    return [line(`M0 ${at}h18`, index < series.length ? colourOf(index) : '#000', style), text(24, at + 4, 'start', words)];
  }));
}

/** @param {SuiteChart} suite */
export function suiteCharts(suite) {
  const charts = MEASURES.map(([measure, name]) => figure(groupedBars(suite, measure, name)));
  return suite.series.length < suite.designs ? [...charts, note(`The bars are of the first ${suite.series.length} of ${suite.designs} designs.`)] : charts;
}

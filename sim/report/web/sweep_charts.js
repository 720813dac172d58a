// A chart for each axis of a sweep and a heat map for each pair, with the other axes at their first values.
/** @import {Axis, Cell, Grid} from './grid_charts.js' */
import { chooser, html, note, refill } from './dom.js';
import { figure } from './figure.js';
import { number, range } from './format.js';
import { barChart, heatMap, lineChart } from './grid_charts.js';

/**
 * @typedef {object} Section The whole run, or all launches of one kernel.
 * @property {string} title
 * @property {Record<string, (number | null)[]>} measures In the order of `points`. A point without a result has no number.
 *
 * @typedef {object} SweepChart
 * @property {'sweep'} kind
 * @property {Axis[]} axes
 * @property {number} most_cells The points of a larger chart are not in the page.
 * @property {number[]} points From 0; the last axis changes fastest.
 * @property {Section[]} sections
 */

const INTERVAL = 'uncertainty_cycles';
/** The measures that a sampled run's interval applies to, and their names on a chart. */
const TIMES = new Map([['cycles', 'Cycles'], ['time_us', 'Microseconds']]);

/** @param {SweepChart} sweep @param {Section} section @param {string} measure @returns {Map<number, Cell>} By point. */
function cellsOf({ points }, { measures }, measure) {
  return new Map(points.map((point, index) => {
    const value = measures[measure][index] ?? NaN;
    const at = (/** @type {string} */ name) => measures[name]?.[index] ?? NaN;
    const spread = Math.max(at('most_cycles') - at('cycles'), at('cycles') - at('least_cycles')) || 0;
    const share = TIMES.has(measure) ? ((at(INTERVAL) || 0) + spread) / at('cycles') : 0;
    return [point, { value, interval: value * share || 0 }];
  }));
}

/** @param {SweepChart} sweep @param {Section} section @param {string} measure */
function chartsOf(sweep, section, measure) {
  if (!Object.hasOwn(section.measures, measure)) {
    return [note(`There is no ${measure} to plot here. A ratio is plotted only for the whole run, and for a kernel with one launch.`)];
  }
  const { axes } = sweep;
  const cells = cellsOf(sweep, section, measure);
  const strideOf = (/** @type {Axis} */ axis) => axes.slice(axes.indexOf(axis) + 1).reduce((stride, { values }) => stride * values.length, 1);

  /** @template {Axis | undefined} T @param {(grid: Grid & {rows: T}) => SVGSVGElement} draw @param {Axis} columns @param {T} rows */
  function chart(draw, columns, rows) {
    const rowCount = rows?.values.length ?? 1;
    const size = rowCount * columns.values.length;
    if (size > sweep.most_cells) return note(`A plot of ${number(size)} points is left out; the CSV has them.`);
    const [across, down] = [strideOf(columns), rows ? strideOf(rows) : 0];
    const grid = range(rowCount).map((row) => columns.values.map((_, column) => cells.get(row * down + column * across) ?? { value: NaN, interval: 0 }));
    const held = axes.filter((axis) => axis !== columns && axis !== rows).map(({ key, values }) => `${key}=${values[0]}`);
    return figure(draw({ quantity: TIMES.get(measure) ?? measure, columns, rows, cells: grid }), held.length ? `At ${held.join(', ')}` : '');
  }

  return [
    ...axes.map((axis) => (!['gpu', 'input'].includes(axis.key) && axis.values.every((value) => Number.isFinite(Number(value)))
      ? chart(lineChart, axis, axes.find((other) => other !== axis))
      : chart(barChart, axis, undefined))),
    ...axes.flatMap((rows, index) => axes.slice(index + 1).map((columns) => chart(heatMap, columns, rows))),
  ];
}

/** The page's address names the measure, as in `sweep.html#l2_hit_percent`. @param {SweepChart} sweep */
export function sweepCharts(sweep) {
  const measures = Object.keys(sweep.sections[0].measures);
  if (!measures.length) return [note('No point that a chart would show has a result.')];
  // Cycles of different clocks cannot be compared.
  const usual = sweep.axes.some(({ key }) => key === 'gpu' || key === 'gpu.clock_mhz') || new Set(sweep.sections[0].measures.clock_mhz?.filter(Boolean)).size > 1 ? 'time_us' : 'cycles';
  const chosen = measures.find((name) => `#${encodeURIComponent(name)}` === location.hash) ?? usual;
  const charts = html('div');
  const show = (/** @type {string} */ measure) => refill(charts,
    TIMES.has(measure) && sweep.sections[0].measures[INTERVAL]?.some(Boolean) && note('The points are sampled. Error bars show their 95% intervals.'),
    TIMES.has(measure) && sweep.sections[0].measures.most_cycles && note('Error bars reach as far as any seed moved a point.'),
    sweep.sections.map((section) => html('section', {}, html('h2', {}, section.title), chartsOf(sweep, section, measure))));
  show(chosen);
  return [chooser('Plot', [...measures.entries()], measures.indexOf(chosen), (index) => {
    history.replaceState(null, '', `#${encodeURIComponent(measures[index])}`);
    show(measures[index]);
  }), charts];
}

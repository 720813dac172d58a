// Values over a grid of labelled columns and rows.
import { extent, scaleFromZero } from './axes.js';
import { svg } from './dom.js';
import { canvas, colourOf, DISTINCT_SERIES, figureText, labelsAlong, line, SOFT, text, tooltip, verticalAxis, widthOf } from './figure.js';
import { range } from './format.js';

/**
 * @typedef {{key: string, values: string[]}} Axis
 * @typedef {{value: number, interval: number}} Cell `value` is NaN without a result; `interval` is a half-width, or 0.
 * @typedef {{quantity: string, columns: Axis, rows?: Axis, cells: Cell[][]}} Grid The cells are by row.
 */

const WIDTH = 300;
const HEIGHT = 220;
const TOP = 22;
const BELOW = 48;
const BAR_PITCH = 26;
const DASHES = ['none', '7 3', '2 3'];

/** @param {Axis} axis */
function widest({ key, values }) {
  return extent([key, ...values].map(widthOf)).most;
}

/** @param {Grid} grid */
function description({ quantity, columns, rows }) {
  return `${quantity} by ${columns.key}${rows ? ` and ${rows.key}` : ''}`;
}

/** @param {Cell} cell */
function cellText({ value, interval }) {
  return Number.isNaN(value) ? 'no result' : `${figureText(value)}${interval ? ` ± ${figureText(interval)}` : ''}`;
}

/** @param {Grid} grid @param {number} row @param {number} column */
function cellTooltip({ columns, rows, cells }, row, column) {
  return tooltip(`${columns.values[column]}${rows ? `, ${rows.values[row]}` : ''}: ${cellText(cells[row][column])}`);
}

/** @param {Cell[][]} cells */
function highest(cells) {
  return extent(cells.flat().map(({ value, interval }) => value + interval)).most;
}

/** Rising numbers lie at their values, unless they rise by a factor. Everything else is evenly spaced. @param {Axis} axis */
function placesOf({ values }) {
  const numbers = values.map(Number);
  const rises = numbers.length > 1 && numbers.every((value, index) => !index || value > numbers[index - 1]);
  const byFactor = numbers.every((value, index) => !index || value >= 1.4 * numbers[index - 1]);
  const span = numbers[numbers.length - 1] - numbers[0];
  return numbers.map((value, index) => WIDTH * (rises && !byFactor ? 0.04 + 0.92 * (value - numbers[0]) / span : (index + 0.5) / numbers.length));
}

/** A line for each row, or for evenly chosen rows if there are more rows than colours. @param {Grid} grid */
export function lineChart(grid) {
  const { columns, rows, cells } = grid;
  const count = Math.min(cells.length, DISTINCT_SERIES);
  const shown = range(count).map((index) => (index ? Math.floor(index * (cells.length - 1) / (count - 1)) : 0));
  const y = scaleFromZero(highest(cells), HEIGHT, 0);
  const places = placesOf(columns);
  const axis = verticalAxis(y, WIDTH, HEIGHT, grid.quantity);
  const lines = shown.flatMap((row, series) => {
    const colour = colourOf(series);
    const style = { 'stroke-width': 2, 'stroke-dasharray': DASHES[series % DASHES.length] };
    const points = cells[row].map((cell, column) => ({ ...cell, column, x: places[column] })).filter(({ value }) => !Number.isNaN(value));
    const path = points.map(({ x, value, column }, index) => `${points[index - 1]?.column === column - 1 ? 'L' : 'M'}${x} ${y.at(value)}`);
    return [
      line(path.join(''), colour, style),
      ...points.filter(({ interval }) => interval).map(({ x, value, interval }) => line(
        `M${x - 4} ${y.at(value + interval)}h8h-4V${y.at(Math.max(value - interval, 0))}h-4h8`, colour, { class: 'interval' })),
      ...points.map(({ x, value, column }) => svg('circle', { cx: x, cy: y.at(value), r: 3, fill: colour }, cellTooltip(grid, row, column))),
      rows && line(`M${WIDTH + 14} ${26 + 18 * series}h24`, colour, style),
      rows && text(WIDTH + 44, 30 + 18 * series, 'start', rows.values[row]),
    ];
  });
  const legend = rows ? Math.max(extent(rows.values.map(widthOf)).most + 44, widthOf(rows.key) + 14) : 0;
  return canvas({ left: axis.left, top: TOP, right: WIDTH + legend + 16, bottom: HEIGHT + BELOW }, description(grid),
    axis.parts, labelsAlong(columns.values, places, HEIGHT + 17), text(WIDTH / 2, HEIGHT + 38, 'middle', columns.key),
    rows && text(WIDTH + 14, 10, 'start', rows.key), lines,
    count < cells.length && text(WIDTH + 14, 30 + 18 * count, 'start', `${count} of ${cells.length}`, SOFT));
}

/** For a single row, whose columns are names. @param {Grid} grid */
export function barChart(grid) {
  const { columns, cells: [cells] } = grid;
  const most = highest(grid.cells);
  const at = (/** @type {number} */ value) => (value > 0 ? WIDTH * value / most : 0);
  const bars = cells.flatMap(({ value, interval }, index) => {
    const y = BAR_PITCH * (index + 0.5);
    return [
      line(`M0 ${y}h${at(value)}`, colourOf(0), { 'stroke-width': 18, class: 'bar' }, cellTooltip(grid, 0, index)),
      interval > 0 && line(`M${at(value - interval)} ${y - 4}v8v-4H${at(value + interval)}v-4v8`, '#000', { class: 'interval' }),
      text(-6, y + 4, 'end', columns.values[index]),
      text(at(value + interval) + 6, y + 4, 'start', cellText(cells[index])),
    ];
  });
  const right = WIDTH + extent(cells.map((cell) => widthOf(cellText(cell)))).most + 16;
  return canvas({ left: widest(columns) + 10, top: TOP, right, bottom: BAR_PITCH * cells.length + 8 }, description(grid),
    text(-6, -6, 'end', columns.key), text(WIDTH / 2, -6, 'middle', grid.quantity, SOFT), bars);
}

/**
 * A value's shade, from 0 to 1. It is logarithmic if all are positive. The shades span at least a factor of two, so that
 * a small spread looks small.
 * @param {number[]} values
 */
function shading(values) {
  const { least, most } = extent(values);
  if (least > 0) return (/** @type {number} */ value) => Math.log(value / least) / Math.log(Math.max(most / least, 2)) || 0;
  return (/** @type {number} */ value) => (value - least) / Math.max(most - least, -least) || 0;
}

/** @param {Grid & {rows: Axis}} grid */
export function heatMap(grid) {
  const { columns, rows, cells } = grid;
  const values = cells.flat().map(({ value }) => value);
  const shareOf = shading(values);
  const needed = extent(values.map((value) => widthOf(figureText(value)))).most + 14;
  const wide = Math.min(Math.max(needed, 56, extent(columns.values.map(widthOf)).most + 8), 960 / columns.values.length);
  const high = Math.min(26, 800 / cells.length);
  const [width, height] = [wide * columns.values.length, high * cells.length];
  const boxes = cells.flatMap((ofRow, row) => ofRow.flatMap(({ value }, column) => {
    const [x, y, share] = [wide * column, high * row, shareOf(value)];
    const fill = `hsl(208, ${Number.isNaN(value) ? 0 : 70}%, ${Math.round(94 - 68 * share)}%)`;
    return [
      svg('rect', { x, y, width: wide, height: high, stroke: '#fff', fill }, cellTooltip(grid, row, column)),
      wide >= needed && high >= 14 && svg('text', {
        x: x + wide / 2, y: y + high / 2 + 4, 'text-anchor': 'middle', fill: share > 0.65 ? '#fff' : '#000', 'pointer-events': 'none',
      }, figureText(value)),
    ];
  }));
  const heading = `${grid.quantity}; a stronger colour is more`;
  const right = Math.max(width, widthOf(heading) + 20, (width + widthOf(columns.key)) / 2);
  return canvas({ left: widest(rows) + 10, top: TOP, right: right + 16, bottom: height + BELOW }, `Map of ${description(grid)}`,
    text(-6, -6, 'end', rows.key), text(right / 2, -6, 'middle', heading, SOFT), boxes,
    rows.values.map((label, row) => row % Math.ceil(13 / high) === 0 && text(-6, high * (row + 0.5) + 4, 'end', label)),
    labelsAlong(columns.values, columns.values.map((_, column) => wide * (column + 0.5)), height + 17),
    text(width / 2, height + 38, 'middle', columns.key));
}

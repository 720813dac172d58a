// The parts of a chart that can be saved as an SVG file. They use attributes, as the file has no style sheet.
/** @import {Scale} from './axes.js' */
/** @import {Attributes, Child} from './dom.js' */
import { button, html, svg } from './dom.js';
import { number } from './format.js';

export const SOFT = '#555';
/** Okabe and Ito's colours, which colour-blind readers can tell apart, and two more. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000', '#999', '#7b3f00'];
export const DISTINCT_SERIES = COLOURS.length;

/** @param {number} series */
export function colourOf(series) {
  return COLOURS[series % COLOURS.length];
}

/** Roughly, in pixels. @param {string} words */
export function widthOf(words) {
  return 7 * words.length;
}

/** As in the tables: whole from 1,000 on, and otherwise with four digits. @param {number} value */
export function figureText(value) {
  if (!Number.isFinite(value)) return '-';
  return Math.abs(value) >= 1000 ? number(value) : String(Number(value.toPrecision(4)));
}

/** @param {number} x @param {number} y @param {'start' | 'middle' | 'end'} anchor @param {string} words @param {string} [fill] */
export function text(x, y, anchor, words, fill) {
  return svg('text', { x, y, 'text-anchor': anchor, fill }, words);
}

/** @param {string} d @param {string} stroke @param {Attributes} [attributes] @param {...Child} children */
export function line(d, stroke, attributes = {}, ...children) {
  return svg('path', { d, stroke, fill: 'none', ...attributes }, ...children);
}

/** @param {string} words */
export function tooltip(words) {
  return svg('title', {}, words);
}

/**
 * A grid line and a label for each tick, and the axis's name. `left` is the room that they need.
 * @param {Scale} scale @param {number} width @param {number} height @param {string} name
 * @param {(tick: number) => string} [labelOf]
 */
export function verticalAxis(scale, width, height, name, labelOf = figureText) {
  const left = Math.max(...scale.ticks.map((tick) => widthOf(labelOf(tick)))) + 34;
  const parts = scale.ticks.flatMap((tick) => [
    line(`M0 ${scale.at(tick)}h${width}`, tick ? '#ddd' : '#777'),
    text(-6, scale.at(tick) + 4, 'end', labelOf(tick)),
  ]);
  parts.push(svg('text', { transform: `translate(${14 - left} ${height / 2}) rotate(-90)`, 'text-anchor': 'middle' }, name));
  return { left, parts };
}

/** Leaves out a label that would overlap the one before it. @param {string[]} labels @param {number[]} places @param {number} y */
export function labelsAlong(labels, places, y) {
  let free = -Infinity;
  return labels.flatMap((words, index) => {
    if (places[index] - widthOf(words) / 2 < free) return [];
    free = places[index] + widthOf(words) / 2 + 6;
    return [text(places[index], y, 'middle', words)];
  });
}

/**
 * The plot's upper left corner is at (0, 0), so `left` and `top` are its margins.
 * @param {{left: number, top: number, right: number, bottom: number}} edges
 * @param {string} description
 * @param {...(Child | Child[])} children
 */
export function canvas({ left, top, right, bottom }, description, ...children) {
  const [width, height] = [Math.ceil(left + right), Math.ceil(top + bottom)];
  return svg('svg', {
    role: 'img', 'aria-label': description, width, viewBox: `${-left} ${-top} ${width} ${height}`,
    style: 'font: 12px sans-serif; background: #fff',
  }, ...children);
}

/** @param {SVGSVGElement} chart */
function save(chart) {
  const name = (chart.getAttribute('aria-label') ?? '').toLowerCase().replace(/[^\w.]+/g, '-');
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(chart)], { type: 'image/svg+xml' }));
  html('a', { href, download: `${name}.svg` }).click();
  URL.revokeObjectURL(href);
}

/** @param {SVGSVGElement} chart @param {string} [caption] */
export function figure(chart, caption) {
  return html('figure', {}, chart, html('figcaption', {}, caption, button('Save as SVG', () => save(chart))));
}

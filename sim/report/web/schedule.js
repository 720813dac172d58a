// When each launch ran, by stream.
/** @import {Run} from './types.js' */
import { box, card, drawing, label, note, svg } from './dom.js';
import { groupBy, number, range, roundStep } from './format.js';

const WIDTH = 640;
const LEFT = 74;
const ROW = 22;
const MOST_STREAMS = 16;

/** Only for a run that uses several streams. @param {Run} run */
export function schedule({ schedule: launches = [], launch_count: count }) {
  const streams = [...groupBy(launches, ([, stream]) => stream).values()].slice(0, MOST_STREAMS);
  if (streams.length < 2) return undefined;
  const names = [...new Set(launches.map(([name]) => name))];
  const last = Math.max(...launches.map(([, , , end]) => end));
  const x = (/** @type {number} */ cycle) => LEFT + (WIDTH - LEFT - 30) * cycle / last;
  const step = roundStep(last / 5);
  const bottom = ROW * streams.length;
  const spans = [...groupBy(launches, ([name]) => name)].slice(0, 4)
    .map(([name, own]) => `${name} ${number(Math.max(...own.map(([, , , end]) => end)) - own[0][2])}`);
  return card('When the kernels ran',
    drawing(WIDTH, bottom + 20, 'Launches by stream, against cycles',
      range(Math.floor(last / step) + 1).flatMap((tick) => [
        svg('path', { class: 'grid', d: `M${x(tick * step)} 0V${bottom}` }), label(x(tick * step), bottom + 11, number(tick * step), 'middle soft')]),
      streams.flatMap((own, row) => [
        label(LEFT - 8, (row + 0.5) * ROW, `Stream ${row + 1}`, 'end soft'),
        ...own.map(([name, , start, end]) => svg('g', { class: `scheduled${names.indexOf(name) % 2 ? ' taken' : ''}` },
          svg('title', {}, `${name}: cycles ${number(start)} to ${number(end)}`), box(x(start), row * ROW + 3, Math.max(x(end) - x(start), 1), ROW - 6, 'on'))),
      ])),
    note(`Copies and waits lie in the gaps. Cycles from the first start to the last end: ${spans.join('; ')}.`,
      launches.length < count && ` Only the first ${number(launches.length)} launches are shown.`));
}

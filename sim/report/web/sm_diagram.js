// The SM's block diagram, laid out from the configuration. sm_view.js animates it.
/** @import {Launch} from './launch.js' */
/** @import {Part} from './sm_parts.js' */
import { box, drawing, label, svg } from './dom.js';
import { number, range } from './format.js';
import { hasSubcores, pipesOf, sharedPartsOf } from './sm_parts.js';

const GAP = 6;
const ROW = 32;
const MIDDLE = (ROW - 3) / 2;
const LEAST_COLUMN_WIDTH = 300;

/** @typedef {{x: number, y: number, width: number, count: SVGTextElement}} Track Where a unit's instructions travel. */
/** @typedef {{group: SVGGElement, text: SVGTextElement}} Cell */

export class Diagram {
  /** @param {Launch} launch */
  constructor(launch) {
    this.launch = launch;
    this.schedulers = launch.setting('sm.schedulers');
    this.width = Math.max(4, this.schedulers) * (LEAST_COLUMN_WIDTH + GAP) + GAP;
    this.columnWidth = (this.width - GAP) / this.schedulers - GAP;
    this.layer = svg('g');
    /** @type {Map<string, Track>} By part, and by sub-core where each has its own. */
    this.tracks = new Map();
    /** @type {Map<string, Cell>} */
    this.cells = new Map();

    const top = this.drawTitle();
    const pipesEnd = hasSubcores(launch) ? this.drawSubcores(top) : this.drawPool(top);
    const height = this.drawSharedParts(pipesEnd + GAP);
    this.tokens = svg('g');
    this.element = drawing(this.width, height, `An SM of ${launch.run.result.gpu}`, this.layer, this.tokens);
  }

  /** @param {string} part @param {number} subcore */
  trackOf(part, subcore) {
    return this.tracks.get(`${part} ${subcore}`) ?? this.tracks.get(part);
  }

  /** A box whose text changes. @param {string} key @param {number} x @param {number} y @param {number} width @param {string} kind */
  drawCell(key, x, y, width, kind) {
    const text = label(x + width / 2, y + MIDDLE, '', 'middle');
    const group = svg('g', { class: 'cell', 'data-cell': key }, box(x, y, width, ROW - 3, `part ${kind}`), text);
    this.cells.set(key, { group, text });
    this.layer.append(group);
  }

  /** @param {string} key @param {number} count @param {number} x @param {number} y @param {number} width @param {string} kind */
  drawCells(key, count, x, y, width, kind) {
    const pitch = (width + 3) / count;
    range(count).forEach((index) => this.drawCell(`${key} ${index}`, x + index * pitch, y, pitch - 3, kind));
  }

  drawTitle() {
    const { run, data } = this.launch;
    this.layer.append(
      label(GAP, MIDDLE, `${run.generation} SM ${data.sm}`, 'strong large'),
      box(170, 1, this.width - 170 - GAP, ROW - 3, 'part front'),
      label(170 + (this.width - 170) / 2, MIDDLE, `Instruction cache, ${run.config['icache.l1_size_kib']} KiB`, 'middle'));
    return ROW + 3;
  }

  /** The warps, the scheduler and its dispatch units. @param {number} scheduler @param {number} x @param {number} y @param {number} width */
  drawFront(scheduler, x, y, width) {
    const places = Math.ceil(this.launch.setting('sm.max_threads') / 32 / this.schedulers);
    const rows = Math.ceil(places / Math.floor(width / 46));
    const columns = Math.ceil(places / rows);
    const pitch = (width + 3) / columns;
    for (const place of range(places)) {
      this.drawCell(`warp ${place * this.schedulers + scheduler}`, x + place % columns * pitch, y + Math.floor(place / columns) * ROW, pitch - 3, 'slot');
    }
    this.drawCell(`scheduler ${scheduler}`, x, y + rows * ROW, width, 'scheduler');
    this.drawCells(`dispatch ${scheduler}`, this.launch.setting('sm.dispatch_units'), x, y + (rows + 1) * ROW, width, 'scheduler');
    return y + (rows + 2) * ROW;
  }

  /** A small square for each lane. @param {number} lanes @param {number} right @param {number} y */
  drawLanes(lanes, right, y) {
    const count = Math.min(Math.ceil(lanes), 256);
    const rows = count > 8 ? 4 : Math.min(count, 2);
    const squares = range(count).map((lane) => `M${right - 5 * (1 + Math.floor(lane / rows))} ${y + MIDDLE + 0.5 - 2.5 * rows + 5 * (lane % rows)}h4v4h-4z`);
    this.layer.append(svg('path', { d: squares.join(''), class: 'lanes' }, svg('title', {}, `${number(lanes, lanes % 1 ? 1 : 0)} lanes`)));
  }

  /** @param {Part} part @param {string} key @param {number} copies @param {number} x @param {number} y @param {number} width @param {number} nameWidth */
  drawPart(part, key, copies, x, y, width, nameWidth) {
    const track = { x: x + nameWidth, y: y + 2, width: width - nameWidth - 2 };
    const count = label(x + width - 5, y + MIDDLE, '', 'end count');
    const size = part.size ?? (part.lanes && nameWidth > 200 ? `× ${number(part.lanes / copies)}` : '');
    this.layer.append(svg('g', { 'data-part': key },
      box(x, y, width, ROW - 3, `part ${part.kind}`), box(track.x, track.y, track.width, ROW - 7, 'track'),
      svg('text', { x: x + 6, y: y + MIDDLE }, part.name, svg('tspan', { class: 'soft', dx: 6 }, size)), count));
    if (part.lanes) this.drawLanes(part.lanes / copies, x + nameWidth - 3, y);
    this.tracks.set(key, { ...track, count });
  }

  /** @param {number} top */
  drawSubcores(top) {
    const width = this.columnWidth - 2 * GAP;
    const pipes = pipesOf(this.launch);
    const ends = range(this.schedulers).map((subcore) => {
      const left = GAP + subcore * (this.columnWidth + GAP);
      const frame = this.layer.appendChild(box(left, top, this.columnWidth, 100, 'frame'));
      const y = this.drawFront(subcore, left + GAP, top + GAP, width);
      this.layer.append(label(left + GAP + 2, y + MIDDLE, 'Registers'));
      this.drawCells(`bank ${subcore}`, this.launch.setting('sm.register_banks'), left + GAP + 72, y, width - 72, 'registers');
      pipes.forEach((part, row) => this.drawPart(part, `${part.id} ${subcore}`, this.schedulers, left + GAP, y + (row + 1) * ROW, width, 146));
      const end = y + (pipes.length + 1) * ROW + 3;
      frame.setAttribute('height', String(end - top));
      return end;
    });
    return ends[0];
  }

  /** @param {number} top */
  drawPool(top) {
    const width = this.width - 2 * GAP;
    const [y] = range(this.schedulers).map((scheduler) => {
      const left = GAP + scheduler * (this.columnWidth + GAP);
      const end = this.drawFront(scheduler, left, top, this.columnWidth);
      this.drawCells(`bank ${scheduler}`, this.launch.setting('sm.register_banks'), left, end + ROW, this.columnWidth, 'registers');
      this.drawCell(`collectors ${scheduler}`, left, end + 2 * ROW, this.columnWidth, 'registers');
      return end;
    });
    this.layer.append(label(this.width / 2, y + MIDDLE, `Register file, ${number(this.launch.setting('sm.registers'))} × 32 bits`, 'middle'));
    const pipes = pipesOf(this.launch);
    pipes.forEach((part, row) => this.drawPart(part, part.id, 1, GAP, y + (row + 3) * ROW + GAP, width, 410));
    return y + (pipes.length + 3) * ROW + GAP;
  }

  /** The small units share a row, and the memories each have one. @param {number} top */
  drawSharedParts(top) {
    const parts = sharedPartsOf(this.launch);
    const memories = parts.splice(-3);
    const pitch = (this.width - GAP) / parts.length;
    parts.forEach((part, index) => this.drawPart(part, part.id, 1, GAP + index * pitch, top, pitch - GAP, 190));
    memories.forEach((part, index) => this.drawPart(part, part.id, 1, GAP, top + (index + 1) * ROW, this.width - 2 * GAP, 270));
    return top + 4 * ROW;
  }
}

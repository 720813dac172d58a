// Paints warps against cycles. timeline_view.js decides which cycles.
/** @import {Launch} from './launch.js' */
/** @import {State} from './types.js' */
import { clamp, number, roundStep } from './format.js';
import { firstWhere } from './launch.js';
import { coloursOf } from './states.js';
import { reasonFor } from './why.js';

export const GUTTER = 74;
const RULER = 22;
const GROUP_GAP = 6;
const LETTER_WIDTH = 9;

/** @typedef {{from: number, span: number}} Viewport In cycles. */

export class TimelineCanvas {
  /** @param {Launch} launch @param {HTMLCanvasElement} canvas @param {HTMLElement} frame It scrolls the canvas. */
  constructor(launch, canvas, frame) {
    this.frame = frame;
    this.launch = launch;
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const schedulers = launch.setting('sm.schedulers');
    const slots = [...launch.warpsBySlot.keys()].sort((a, b) => a % schedulers - b % schedulers || a - b);
    this.rowHeight = clamp(Math.floor(640 / slots.length), 13, 26);
    this.rows = slots.map((slot, index) => ({
      slot, scheduler: slot % schedulers, y: RULER + index * this.rowHeight + slot % schedulers * GROUP_GAP,
    }));
    this.height = this.rows[slots.length - 1].y + this.rowHeight + 2;
    /** @type {Viewport} */
    this.viewport = { from: 0, span: 1 };
    canvas.style.height = `${this.height}px`;
  }

  get cycleWidth() {
    return (this.canvas.clientWidth - GUTTER) / this.viewport.span;
  }

  /** @param {number} cycle */
  xOf(cycle) {
    return GUTTER + (cycle - this.viewport.from) * this.cycleWidth;
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    const row = this.rows.find((other) => y < other.y + this.rowHeight) ?? this.rows[this.rows.length - 1];
    return { warp: row.slot, cycle: Math.floor(this.viewport.from + Math.max(0, x - GUTTER) / this.cycleWidth) };
  }

  /** Scrolls to a warp's row, if that is out of sight. @param {number} slot */
  reveal(slot) {
    const { frame } = this;
    const y = this.rows.find((row) => row.slot === slot)?.y;
    if (y !== undefined && (y < frame.scrollTop + RULER || y + this.rowHeight > frame.scrollTop + frame.clientHeight)) {
      frame.scrollTop = y - frame.clientHeight / 2;
    }
  }

  /** @param {string} name */
  themeColour(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /** Draws the state's letter in each cycle if there is room, and otherwise once for the whole stretch. @param {State} state @param {number} from @param {number} until @param {number} y */
  paintStretch(state, from, until, y) {
    const { context, cycleWidth, rowHeight, viewport } = this;
    const first = Math.max(from, Math.floor(viewport.from), this.launch.first);
    const end = Math.min(until, Math.ceil(viewport.from + viewport.span));
    const [fill, ink] = coloursOf(state);
    const [left, width] = [this.xOf(first), (end - first) * cycleWidth];
    if (end <= first) return;
    context.fillStyle = fill;
    context.fillRect(left, y, Math.max(width - (cycleWidth > 4 ? 1 : 0), 0.6), rowHeight - 1);
    context.fillStyle = ink;
    if (cycleWidth >= LETTER_WIDTH) {
      for (let cycle = first; cycle < end; cycle++) context.fillText(state.letter, this.xOf(cycle + 0.5), y + rowHeight / 2);
    } else if (width >= LETTER_WIDTH) {
      context.fillText(state.letter, left + width / 2, y + rowHeight / 2);
    }
  }

  /** @param {number} slot @param {number} y */
  paintRow(slot, y) {
    const { from, span } = this.viewport;
    for (const { waits, issues, end } of this.launch.warpsBySlot.get(slot) ?? []) {
      for (let i = firstWhere(waits, ({ until }) => until > from); waits[i]?.from < from + span; i++) {
        this.paintStretch(waits[i].state, waits[i].from, Math.min(waits[i].until, end), y);
      }
      for (let i = firstWhere(issues, ({ cycle }) => cycle + 1 > from); issues[i]?.cycle < from + span; i++) {
        this.paintStretch(this.launch.states[0], issues[i].cycle, issues[i].cycle + 1, y);
      }
    }
  }

  paintLabels() {
    const { context, viewport } = this;
    context.clearRect(0, 0, GUTTER, this.height);
    context.fillStyle = this.themeColour('soft');
    this.rows.forEach(({ slot, scheduler, y }, index) => {
      context.fillText(`W${slot}`, GUTTER - 20, y + this.rowHeight / 2);
      if (this.rows[index - 1]?.scheduler !== scheduler) context.fillText(`S${scheduler}`, 12, y + this.rowHeight / 2);
    });
    // The ruler stays in sight.
    const top = this.frame.scrollTop;
    if (top) context.clearRect(0, top, this.canvas.clientWidth, RULER);
    const step = roundStep(70 / this.cycleWidth);
    for (let cycle = Math.ceil(viewport.from / step) * step; this.xOf(cycle) < this.canvas.clientWidth - 28; cycle += step) {
      context.fillText(number(cycle), this.xOf(cycle + 0.5), top + 8);
      context.fillRect(this.xOf(cycle + 0.5), top + 16, 1, 5);
    }
  }

  /** @param {number} slot @param {number} cycle */
  outline(slot, cycle) {
    const y = this.rows.find((row) => row.slot === slot)?.y ?? -100;
    const width = Math.max(this.cycleWidth, 4);
    this.context.strokeRect(this.xOf(cycle + 0.5) - width / 2 - 1, y - 1, width + 1, this.rowHeight + 1);
    return { x: clamp(this.xOf(cycle + 0.5), GUTTER, this.canvas.clientWidth), y };
  }

  /** Outlines the cell, and joins it to what it waits for. @param {number} slot @param {number} cycle */
  paintChoice(slot, cycle) {
    const { context, launch } = this;
    context.strokeStyle = this.themeColour('ink');
    context.lineWidth = 1;
    context.strokeRect(this.xOf(cycle) - 0.5, RULER - 1, Math.max(this.cycleWidth, 0.1), this.height - RULER);
    const moment = launch.momentAt(slot, cycle);
    if (!moment) return;
    context.lineWidth = 3;
    const cell = this.outline(slot, cycle);
    for (const issue of (moment.wait && reasonFor(launch, moment, moment.wait, cycle).culprits) ?? []) {
      context.lineWidth = 2;
      const source = this.outline(issue.warp.slot, issue.cycle);
      context.beginPath();
      context.moveTo(source.x, source.y);
      context.quadraticCurveTo((source.x + cell.x) / 2 - (source.y === cell.y ? 0 : 30), Math.min(source.y, cell.y) - 26, cell.x, cell.y);
      context.stroke();
    }
  }

  /** @param {Viewport} viewport @param {number} slot @param {number} cycle */
  paint(viewport, slot, cycle) {
    const { canvas, context } = this;
    if (canvas.clientWidth <= GUTTER) return;
    this.viewport = viewport;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `${Math.min(this.rowHeight - 2, 14)}px ui-monospace, monospace`;
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    for (const row of this.rows) this.paintRow(row.slot, row.y);
    this.paintChoice(slot, cycle);
    this.paintLabels();
  }
}

/** @import {Launch} from './launch.js' */
/** @import {Track} from './sm_diagram.js' */
/** @import {Store} from './store.js' */
/** @import {Issue, Moment} from './types.js' */
import { box, html, label, refill, svg } from './dom.js';
import { clamp, clipped, groupBy, mnemonicOf, range, registerName, warpOf } from './format.js';
import { Diagram } from './sm_diagram.js';
import { placeOf } from './sm_parts.js';
import { coloursOf, legend } from './states.js';
import { explainMoment } from './why.js';
import { windowNote } from './window_note.js';

const TOKEN_WIDTH = 33;
const CHARACTER_WIDTH = 7.6;
/** Any smaller, and its text could not be read. */
const LEAST_SCALE = 0.8;

/** @param {Diagram} diagram @param {string} key @param {string} text @param {string} [classes] @param {string} [style] */
function setCell(diagram, key, text, classes = '', style = '') {
  const cell = diagram.cells.get(key);
  if (!cell) return;
  const room = Number(cell.group.firstElementChild?.getAttribute('width')) / CHARACTER_WIDTH;
  cell.text.textContent = clipped(text, Math.max(6, Math.floor(room)));
  cell.group.setAttribute('class', `cell ${classes}`);
  cell.group.setAttribute('style', style);
}

/** @param {Diagram} diagram @param {Moment[]} moments @param {number} chosenSlot */
function showWarps(diagram, moments, chosenSlot) {
  for (const key of diagram.cells.keys()) {
    if (key.startsWith('warp')) setCell(diagram, key, '');
  }
  for (const { warp, state } of moments) {
    const [fill, ink] = coloursOf(state);
    setCell(diagram, `warp ${warp.slot}`, `${warp.slot} ${state.letter}`, warp.slot === chosenSlot ? 'resident chosen' : 'resident', `--fill:${fill};--letter:${ink}`);
  }
}

/** @param {Diagram} diagram @param {number} scheduler @param {Moment[]} moments Of its warps. */
function showScheduler(diagram, scheduler, moments) {
  const { launch } = diagram;
  const issues = moments.flatMap((moment) => moment.issues);
  const idle = moments.length ? 'no warp can issue' : 'no warps';
  setCell(diagram, `scheduler ${scheduler}`, `Scheduler ${scheduler}: ${issues.length ? `picks ${warpOf(issues[0])}` : idle}`, issues.length ? 'active' : '');
  for (const unit of range(launch.setting('sm.dispatch_units'))) {
    setCell(diagram, `dispatch ${scheduler} ${unit}`, issues[unit]?.row.text ?? 'Dispatch', issues[unit] ? 'active code' : 'idle');
  }
  const reads = issues.flatMap(({ row }) => row.banks);
  const late = Math.max(0, ...issues.map((issue) => issue.late));
  const banks = range(launch.setting('sm.register_banks')).map((bank) => reads.filter((read) => read[1] === bank).map(([register]) => registerName(register)));
  banks.forEach((names, bank) => {
    const conflicts = late && banks.every(({ length }) => length <= names.length);
    setCell(diagram, `bank ${scheduler} ${bank}`, names.length ? `${conflicts ? '! ' : ''}${names.join(' ')}` : `bank ${bank}`,
      names.length ? `active code${conflicts ? ' conflict' : ''}` : 'idle');
  });
  const collecting = late ? `: ${warpOf(issues[0])} waits ${late}` : '';
  setCell(diagram, `collectors ${scheduler}`, `${launch.setting('sm.operand_collectors')} operand collectors${collecting}`, late ? 'active conflict' : '');
}

/** @param {Issue} issue @param {boolean} isWide */
function newToken(issue, isWide) {
  const width = isWide ? 2.2 * TOKEN_WIDTH : TOKEN_WIDTH;
  return svg('g', { 'data-warp': issue.warp.slot }, svg('title', {}, `${warpOf(issue)}: ${issue.row.text}`), box(0, 1, width, 23, ''),
    label(width / 2, 13, isWide ? `${warpOf(issue)} ${mnemonicOf(issue.row).split('.')[0].slice(0, 5)}` : warpOf(issue), 'middle'));
}

/**
 * A token is an instruction in flight. Tokens keep their order and do not overlap. If they do not all fit, the latest are
 * shown, with a count of the rest.
 * @param {Track} track
 * @param {{issue: Issue, progress: number}[]} travellers
 */
function arrange(track, travellers) {
  const isWide = track.width > 600 && travellers.length * 2.3 * TOKEN_WIDTH < track.width;
  const pitch = (isWide ? 2.2 * TOKEN_WIDTH : TOKEN_WIDTH) + 1;
  const fits = Math.floor(track.width / pitch);
  const shown = travellers.sort((a, b) => b.progress - a.progress).slice(travellers.length > fits ? 1 - fits : 0);
  const hidden = travellers.length - shown.length;
  track.count.textContent = hidden ? `+${hidden}` : '';
  let limit = track.width - (hidden ? pitch : 0);
  return shown.map(({ issue, progress }, index) => {
    const roomBehind = (shown.length - 1 - index) * pitch;
    limit = Math.min(limit - pitch, Math.max(roomBehind, progress * (track.width - pitch)));
    return { issue, isWide, x: track.x + limit + 1, y: track.y };
  });
}

/** Returns the function that moves the tokens to a cycle. @param {Diagram} diagram */
function tokenMover(diagram) {
  /** @type {Map<Issue, {element: SVGGElement, isWide: boolean}>} */
  let tokens = new Map();
  return (/** @type {number} */ cycle, /** @type {number} */ chosenSlot) => {
    const travellers = diagram.launch.inFlight(cycle).map((issue) => ({ issue, ...placeOf(issue, cycle) }));
    const byTrack = groupBy(travellers, ({ issue, part }) => diagram.trackOf(part, issue.warp.subcore));
    const before = tokens;
    tokens = new Map();
    for (const track of diagram.tracks.values()) {
      for (const { issue, isWide, x, y } of arrange(track, byTrack.get(track) ?? [])) {
        const old = before.get(issue);
        const element = old?.isWide === isWide ? old.element : diagram.tokens.appendChild(newToken(issue, isWide));
        element.style.transform = `translate(${x}px,${y}px)`;
        element.setAttribute('class', `token${issue.cycle === cycle ? ' fresh' : ''}${issue.warp.slot === chosenSlot ? ' chosen' : ''}`);
        tokens.set(issue, { element, isWide });
      }
    }
    for (const [issue, { element }] of before) {
      if (tokens.get(issue)?.element !== element) element.remove();
    }
  };
}

/** @param {Launch} launch @param {Store} store @param {AbortSignal} signal */
export function smView(launch, store, signal) {
  const diagram = new Diagram(launch);
  const moveTokens = tokenMover(diagram);
  const why = html('aside', { class: 'why' });
  const states = html('div');
  diagram.element.addEventListener('click', ({ target }) => {
    const clicked = target instanceof Element ? target.closest('[data-warp], [data-cell^=warp]') : null;
    if (clicked instanceof SVGElement) store.set({ warp: Number(clicked.dataset.warp ?? clicked.dataset.cell?.split(' ')[1]) });
  });
  addEventListener('keydown', (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.defaultPrevented || (event.target instanceof Element && event.target.matches('select, input, textarea'))) return;
    event.preventDefault();
    store.set({ warp: clamp(store.choices.warp + step, 0, Math.max(...launch.warpsBySlot.keys())) });
  }, { signal });
  store.watch(signal, () => {
    const { cycle, warp } = store.choices;
    const moments = launch.momentsAt(cycle);
    showWarps(diagram, moments, warp);
    range(diagram.schedulers).forEach((index) => showScheduler(diagram, index, moments.filter((moment) => moment.warp.subcore === index)));
    moveTokens(cycle, warp);
    refill(why, explainMoment(launch, warp, cycle, store));
    refill(states, legend(launch.states.filter((state) => moments.some((moment) => moment.state === state))));
  });
  const frame = html('div', { class: 'sideways' }, diagram.element);
  frame.addEventListener('scroll', () => document.querySelectorAll('.sideways').forEach((other) => { other.scrollLeft = frame.scrollLeft; }));
  diagram.element.style.minWidth = `${Math.round(LEAST_SCALE * diagram.width)}px`;
  return html('div', {}, html('div', { class: 'with-why' }, html('div', { class: 'diagram' }, frame, states), why), windowNote(launch));
}

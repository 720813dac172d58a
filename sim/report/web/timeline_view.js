/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
import { button, html, refill, svg } from './dom.js';
import { clamp, counted, range } from './format.js';
import { legend } from './states.js';
import { TimelineCanvas } from './timeline_canvas.js';
import { explainMoment } from './why.js';
import { windowNote } from './window_note.js';

const DEFAULT_SPAN = 80;
const LEAST_SPAN = 16;
const STRIP_BINS = 400;
const DRAG_PIXELS = 4;

/** How much the SM issues over the whole window, with a frame for the part in view. @param {Launch} launch @param {Store} store */
function strip(launch, store) {
  const cycles = launch.end - launch.first;
  const bins = Math.min(STRIP_BINS, cycles);
  const edge = (/** @type {number} */ bin) => launch.first + Math.round(bin * cycles / bins);
  const rates = range(bins).map((bin) => launch.issuesBetween(edge(bin), edge(bin + 1)).length / (edge(bin + 1) - edge(bin)));
  const most = Math.max(...rates, 0.01);
  const frame = svg('rect', { class: 'frame-in-view', y: 0, height: 1 });
  const element = svg('svg', { class: 'strip', viewBox: `${launch.first} 0 ${cycles} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': 'Issues over the window' },
    svg('title', {}, 'Instructions issued, over the whole window. Click to go there.'),
    svg('path', { d: `M${launch.first} 1${rates.map((rate, bin) => `V${1 - rate / most}H${edge(bin + 1)}`).join('')}V1z` }), frame);
  element.addEventListener('click', ({ clientX }) => {
    const { left, width } = element.getBoundingClientRect();
    store.set({ cycle: launch.first + Math.floor(clamp((clientX - left) / width, 0, 0.9999) * cycles) });
  });
  return { element, frame };
}

/** Dragging pans, and a click chooses a cell. @param {TimelineCanvas} painter @param {(from: number) => void} panTo @param {Store} store */
function followPointer(painter, panTo, store) {
  const { canvas, launch } = painter;
  /** @type {{x: number, from: number, moved: boolean} | undefined} */
  let drag;
  canvas.addEventListener('pointerdown', (event) => {
    drag = { x: event.clientX, from: painter.viewport.from, moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener('pointermove', (event) => {
    if (!drag) return;
    drag.moved ||= Math.abs(event.clientX - drag.x) > DRAG_PIXELS;
    if (drag.moved) panTo(drag.from - (event.clientX - drag.x) / painter.cycleWidth);
  });
  canvas.addEventListener('pointerup', (event) => {
    const { warp, cycle } = painter.cellAt(event.offsetX, event.offsetY);
    if (drag && !drag.moved) store.set({ warp, cycle: Math.min(cycle, launch.end - 1) });
    drag = undefined;
  });
  canvas.addEventListener('pointercancel', () => { drag = undefined; });
}

/** @param {Launch} launch @param {Store} store @param {AbortSignal} signal */
export function timelineView(launch, store, signal) {
  const canvas = html('canvas', { tabindex: 0, role: 'application', 'aria-label': 'Warps against cycles. The arrow keys choose a cell; plus and minus zoom.' });
  const rows = html('div', { class: 'rows' }, canvas);
  const painter = new TimelineCanvas(launch, canvas, rows);
  const whole = strip(launch, store);
  const why = html('aside', { class: 'why', 'aria-live': 'polite' });
  const scale = html('span', { class: 'note' });
  const together = [launch, store.launches[store.choices.launch], store.launches[store.choices.beside]].filter(Boolean);
  const [first, end] = [Math.min(...together.map((one) => one.first)), Math.max(...together.map((one) => one.end))];
  const viewport = { from: -Infinity, span: DEFAULT_SPAN };
  const zoom = (/** @type {number} */ factor) => store.set({
    span: clamp(Math.round(viewport.span * factor), LEAST_SPAN, Math.max(end - first, viewport.span)),
  });

  /** @param {number} from */
  function panTo(from) {
    viewport.from = clamp(from, first, Math.max(first, end - viewport.span));
    painter.paint(viewport, store.choices.warp, store.choices.cycle);
    whole.frame.setAttribute('x', String(viewport.from));
    whole.frame.setAttribute('width', String(viewport.span));
    Object.assign(canvas.dataset, viewport);
  }

  // Timelines that stand together pan together.
  const panAll = (/** @type {number} */ from) => store.dispatchEvent(new CustomEvent('pan', { detail: from }));
  store.addEventListener('pan', (event) => panTo(/** @type {CustomEvent<number>} */ (event).detail), { signal });
  let revealed = -1;

  function revealWarp() {
    if (!rows.clientHeight || revealed === store.choices.warp) return;
    revealed = store.choices.warp;
    painter.reveal(revealed);
  }

  store.watch(signal, () => {
    const { cycle, warp } = store.choices;
    const span = store.choices.span < 0 ? DEFAULT_SPAN : Math.max(store.choices.span, LEAST_SPAN);
    const position = (cycle - viewport.from) / viewport.span;
    viewport.span = span;
    panTo(Math.round(cycle - span * (position >= 0 && position < 1 ? position : 0.5)));
    scale.textContent = `${counted(span, 'cycle')} across. Drag to pan; Ctrl and the wheel zoom.`;
    refill(why, explainMoment(launch, warp, cycle, store));
    revealWarp();
  });
  followPointer(painter, panAll, store);
  rows.addEventListener('scroll', () => panTo(viewport.from));
  canvas.addEventListener('wheel', (event) => {
    if (!event.ctrlKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    if (event.ctrlKey) zoom(event.deltaY > 0 ? 1.25 : 0.8);
    else panAll(viewport.from + event.deltaX / painter.cycleWidth);
  }, { passive: false });
  addEventListener('keydown', (event) => {
    const row = painter.rows.findIndex(({ slot }) => slot === store.choices.warp);
    const chooseRow = (/** @type {number} */ index) => store.set({ warp: painter.rows[clamp(index, 0, painter.rows.length - 1)].slot });
    const action = { '+': () => zoom(0.5), '=': () => zoom(0.5), '-': () => zoom(2), ArrowDown: () => chooseRow(row + 1), ArrowUp: () => chooseRow(row - 1) }[event.key];
    // With two panes, the keys go to the pane that has the focus, or else to the first.
    const isElsewhere = event.target instanceof Element && event.target !== canvas && event.target.matches('select, input, textarea, canvas');
    if (!action || isElsewhere || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }, { signal });
  const sizes = new ResizeObserver(() => {
    revealWarp();
    panTo(viewport.from);
  });
  sizes.observe(canvas);
  signal.addEventListener('abort', () => sizes.disconnect());

  const seen = new Set(launch.warps.flatMap(({ waits }) => waits.map(({ state }) => state)));
  const tools = html('div', { class: 'zoom' },
    button(['Zoom in', html('kbd', {}, '+')], () => zoom(0.5)), button(['Zoom out', html('kbd', {}, '−')], () => zoom(2)),
    button('Whole window', () => store.set({ span: launch.end - launch.first })), scale);
  return html('div', {},
    html('div', { class: 'with-why' },
      html('div', { class: 'timeline' }, tools, whole.element, rows, legend(launch.states.filter((state, index) => !index || seen.has(state)))), why),
    windowNote(launch));
}

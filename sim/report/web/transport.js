// Play, pause and step. Every pane follows the one cycle.
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
import { button, chooser, html, isTyping } from './dom.js';
import { clamp } from './format.js';
import { firstWhere } from './launch.js';

const SPEEDS = [1, 2, 4, 16, 64, 256];
let cyclesPerSecond = 2;

/** @param {Launch[]} launches @param {number} cycle @param {1 | -1} direction */
function nearestIssue(launches, cycle, direction) {
  const cycles = launches.flatMap(({ issues }) => (direction > 0
    ? issues[firstWhere(issues, (issue) => issue.cycle > cycle)]
    : issues[firstWhere(issues, (issue) => issue.cycle >= cycle) - 1])?.cycle ?? []);
  return cycles.length ? direction * Math.min(...cycles.map((other) => direction * other)) : cycle;
}

/** Whether the focused control uses this key itself, as a button uses the space bar. @param {KeyboardEvent} event */
function belongsToControl(event) {
  const controls = event.key === ' ' ? 'button, summary' : 'input';
  return isTyping(event) || (event.target instanceof Element && event.target.matches(controls));
}

/** @param {Launch[]} launches @param {number} first @param {number} last @param {Store} store @param {AbortSignal} signal */
export function transport(launches, first, last, store, signal) {
  let timer = 0;
  const goTo = (/** @type {number} */ cycle) => store.set({ cycle: clamp(Math.round(cycle), first, last) });
  const step = (/** @type {number} */ cycles) => goTo(store.choices.cycle + cycles);
  const toIssue = (/** @type {1 | -1} */ direction) => goTo(nearestIssue(launches, store.choices.cycle, direction));
  const playButton = button('', () => play(!timer), { class: 'play', title: 'Space' });

  /** @param {boolean} on */
  function play(on) {
    const stride = Math.ceil(cyclesPerSecond / 16);
    clearInterval(timer);
    timer = on ? setInterval(() => (store.choices.cycle < last ? step(stride) : play(false)), 1000 * stride / cyclesPerSecond) : 0;
    playButton.textContent = on ? 'Pause' : 'Play';
    document.body.style.setProperty('--step-time', `${on ? Math.min(0.4, stride / cyclesPerSecond) : 0.25}s`);
  }

  const limits = { min: first, max: last };
  const inputs = [
    html('input', { type: 'number', 'aria-label': 'Cycle', ...limits }),
    html('input', { type: 'range', 'aria-label': 'Place in the window', ...limits }),
  ];
  inputs[0].addEventListener('change', () => goTo(Number(inputs[0].value)));
  inputs[1].addEventListener('input', () => goTo(Number(inputs[1].value)));
  store.watch(signal, () => inputs.forEach((input) => { input.value = String(store.choices.cycle); }));
  addEventListener('keydown', (event) => {
    const cycles = event.shiftKey ? 10 : 1;
    const action = {
      ' ': () => play(!timer), ArrowRight: () => step(cycles), ArrowLeft: () => step(-cycles),
      n: () => toIssue(1), p: () => toIssue(-1),
    }[event.key];
    if (!action || belongsToControl(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }, { signal });
  signal.addEventListener('abort', () => clearInterval(timer));
  play(false);

  return html('div', { class: 'transport', role: 'group', 'aria-label': 'Time' },
    button(['Previous issue', html('kbd', {}, 'p')], () => toIssue(-1)),
    button(['Back', html('kbd', {}, '←')], () => step(-1)),
    playButton,
    button(['Step', html('kbd', {}, '→')], () => step(1)),
    button(['Next issue', html('kbd', {}, 'n')], () => toIssue(1)),
    html('label', {}, 'Cycle ', inputs[0]),
    inputs[1],
    chooser('Speed', SPEEDS.map((speed) => [speed, `${speed} a second`]), cyclesPerSecond, (speed) => {
      cyclesPerSecond = speed;
      play(Boolean(timer));
    }));
}

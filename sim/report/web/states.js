// A state always has its letter beside its colour. Waits for results are warm, and busy units are blue.
/** @import {State} from './types.js' */
import { html } from './dom.js';
import { percent, sum } from './format.js';

const DARK = '#14181f';
const LIGHT = '#ffffff';
/** @type {Record<string, [string, string]>} */
const COLOURS = {
  selected: ['#007a55', LIGHT],
  not_selected: ['#b5e3cf', DARK],
  wait: ['#f3e69a', DARK],
  short_scoreboard: ['#f2b14c', DARK],
  long_scoreboard: ['#ec8f6a', DARK],
  gmma: ['#a8502c', LIGHT],
  math_pipe_throttle: ['#9fd0f2', DARK],
  mio_throttle: ['#2f6fc0', LIGHT],
  lg_throttle: ['#27448c', LIGHT],
  tex_throttle: ['#1b7486', LIGHT],
  dispatch_stall: ['#6fd3dc', DARK],
  barrier: ['#d5a6e0', DARK],
  membar: ['#86449b', LIGHT],
  branch_resolving: ['#f6c4d6', DARK],
  no_instruction: ['#c9cdd4', DARK],
  imc_miss: ['#b9ab93', DARK],
  sleeping: ['#5c5470', LIGHT],
  drain: ['#6b727c', LIGHT],
};

/** @param {State} state @returns {[string, string]} The fill, and the letter's. */
export function coloursOf(state) {
  return COLOURS[state.name] ?? COLOURS.drain;
}

/** @param {State} state */
function paint(state) {
  const [fill, ink] = coloursOf(state);
  return `background:${fill};color:${ink}`;
}

/** @param {State} state */
export function stateChip(state) {
  return html('span', { class: 'chip', style: paint(state), title: state.meaning }, state.letter);
}

/** @param {State[]} states */
export function legend(states) {
  return html('ul', { class: 'legend', 'aria-label': 'Warp states' },
    states.map((state) => html('li', { title: state.meaning }, stateChip(state), state.name)));
}

/** @param {State[]} states @param {number[]} cycles In each state. @param {number} fullCycles What fills the bar. */
export function stateBar(states, cycles, fullCycles) {
  const parts = states.flatMap((state, index) => {
    const width = 100 * cycles[index] / fullCycles;
    const title = `${state.name}: ${percent(100 * cycles[index] / sum(cycles))}`;
    return width > 0.3 ? html('span', { style: `${paint(state)};width:${width}%`, title }, width > 9 && state.letter) : [];
  });
  return html('div', { class: 'state-bar' }, parts);
}

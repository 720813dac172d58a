// The textbook faults that the launch's counters show, each with its line and its cost.
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
import { button, html } from './dom.js';

/** @param {Launch} launch @param {Store} store */
export function flawList(launch, store) {
  const { flaws = [] } = launch.data;
  return flaws.length > 0 && html('ul', { class: 'flaws' }, flaws.map(({ kind, text, advice, pc }) => html('li', { 'data-kind': kind },
    text, ' ', html('span', { class: 'note' }, advice), ' ',
    pc !== undefined && button('Show it', () => store.set({ view: 'code', ...store.placeIn(launch, pc) }), { class: 'link' }))));
}

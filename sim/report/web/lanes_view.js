/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
/** @import {Issue} from './types.js' */
import { branchMasks, isCutShort, splitsWarp } from './branch_masks.js';
import { button, html, makeWalkable, markChosen, note, refill, reveal, table, tableRow } from './dom.js';
import { counted, greatest, groupBy, number, pcOf, sum, warpOf } from './format.js';
import { laneMap } from './lane_maps.js';
import { chosenRow } from './pairing.js';
import { SECTOR_BYTES } from './units.js';
import { windowNote } from './window_note.js';

/** How many more passes, sectors or paths the instruction takes than it would at best. @param {Issue} issue */
function waste(issue) {
  if (!issue.pattern) return splitsWarp(issue) ? 1 : 0;
  const filled = Math.ceil(issue.pattern.offsets.length * (issue.row.lane_bytes ?? 0) / SECTOR_BYTES);
  return issue.conflicts + Math.max(0, issue.sectors - filled);
}

/** @param {Issue[]} issues Of one instruction. @param {number} wasted */
function summary(issues, wasted) {
  const mean = (/** @type {'passes' | 'sectors'} */ field) => Number((sum(issues.map((issue) => issue[field])) / issues.length).toFixed(1));
  if (!issues[0].pattern) return wasted ? `splits ${number(wasted)} of ${number(issues.length)}` : 'never splits';
  return issues[0].pattern.space === 'shared' ? `${mean('passes')} ${mean('passes') === 1 ? 'pass' : 'passes'}` : `${mean('sectors')} ${mean('sectors') === 1 ? 'sector' : 'sectors'}`;
}

/** @param {Launch} launch @param {Issue[]} issues @param {Store} store */
function executions(launch, issues, store) {
  let index = issues.indexOf(greatest(issues, (issue) => waste(issue) - (!issue.pattern && splitsWarp(issue) && isCutShort(issue) ? 0.5 : 0)) ?? issues[0]);
  const caption = html('span');
  const picture = html('div', { class: 'lane-picture' });

  /** @param {number} step */
  function move(step) {
    index = (index + step + issues.length) % issues.length;
    const issue = issues[index];
    refill(caption, `Execution ${number(index + 1)} of ${number(issues.length)}: `,
      button(`${warpOf(issue)} in cycle ${number(issue.cycle)}`, () => store.set({ view: 'timeline', cycle: issue.cycle, warp: issue.warp.slot }), { class: 'link', title: 'Show it in the timeline' }));
    refill(picture, issue.pattern ? laneMap(launch, issue, issue.pattern) : branchMasks(launch, issue));
  }
  move(0);
  const { row } = issues[0];
  return [
    html('h2', {}, html('code', {}, row.text), ' ', html('span', { class: 'note' }, launch.placeOf(row))),
    html('div', { class: 'zoom' }, button('Earlier', () => move(-1)), button('Later', () => move(1)), caption),
    picture,
  ];
}

/** @param {Launch} launch @param {Store} store @param {AbortSignal} signal */
export function lanesView(launch, store, signal) {
  const shown = launch.issuesBetween(launch.first, launch.end).filter(({ pattern, row }) => pattern || (row.kind === 'branch' && row.text !== 'EXIT'));
  const entries = [...groupBy(shown, ({ row }) => row)].sort(([a], [b]) => a.pc - b.pc)
    .map(([row, issues]) => ({ row, issues, wasted: sum(issues.map(waste)) }));
  // Break ties in favour of memory accesses, and among those of shared memory, which has the most to show.
  const worst = greatest(entries, ({ wasted, issues }) => wasted + (issues[0].pattern ? 0.1 : 0) + (issues[0].pattern?.space === 'shared' ? 0.1 : 0));
  if (!worst) return html('div', {}, note('The window has no memory access and no branch.'), windowNote(launch));
  const elements = entries.map(({ row, issues, wasted }) => tableRow(
    [pcOf(row), html('code', {}, row.text), html(wasted ? 'strong' : 'span', {}, summary(issues, wasted))], { 'data-pc': row.pc, class: 'live' }));
  makeWalkable(elements, (index) => store.set(store.placeIn(launch, entries[index].row.pc)));
  const panel = html('div');
  store.watch(signal, () => {
    const wanted = chosenRow(launch, store);
    const hasLanes = wanted && ['memory', 'branch'].includes(wanted.kind);
    const sameLine = entries.filter(({ row }) => wanted?.line && row.line === wanted.line && row.file === wanted.file);
    const chosen = entries.find(({ row }) => row === wanted) ?? (hasLanes ? undefined : greatest(sameLine, ({ wasted }) => wasted) ?? worst);
    const element = chosen && elements[entries.indexOf(chosen)];
    markChosen(elements, element);
    refill(panel, chosen ? executions(launch, chosen.issues, store) : wanted && [
      html('h2', {}, html('code', {}, wanted.text), ' ', html('span', { class: 'note' }, launch.placeOf(wanted))),
      html('p', { class: 'reason' }, wanted.executed ? 'The recorded window has no lanes of this instruction.' : 'This instruction never ran.'),
    ]);
    if (element) requestAnimationFrame(() => reveal(element));
  });
  return html('div', {},
    html('div', { class: 'lanes-columns' },
      html('div', { class: 'scrolls' }, table(['PC', counted(entries.length, 'access or branch', 'accesses and branches'), 'In the window'], elements, 'listing')), panel),
    windowNote(launch));
}

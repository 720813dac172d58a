// Source beside SASS. Choosing a line marks its instructions, and the other way round.
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
/** @import {Row} from './types.js' */
import { controlCells, controlSentences, controlTitles } from './control_bits.js';
import { button, html, makeWalkable, markChosen, note, refill, reveal, table, tableRow } from './dom.js';
import { flawList } from './flaws.js';
import { counted, greatest, groupBy, number, pcOf, percent, ratio, sum } from './format.js';
import { chosenRow } from './pairing.js';
import { legend, stateBar } from './states.js';
import { unitName } from './units.js';

/** @param {Row[]} rows */
function cyclesOf(rows) {
  return sum(rows.map((row) => row.warp_cycles));
}

/** @param {Launch} launch @param {Row[]} rows @param {number} fullCycles */
function countCells(launch, rows, fullCycles) {
  const executed = sum(rows.map((row) => row.executed));
  if (!executed && !cyclesOf(rows)) return ['', '', ''];
  const stalls = launch.states.map((_, state) => sum(rows.map((row) => row.stalls[state])));
  return [number(executed), percent(100 * ratio(cyclesOf(rows), launch.kernel.warp_cycles)), stateBar(launch.states, stalls, fullCycles)];
}

/** @param {Launch} launch */
function sourceLines(launch) {
  const byPlace = groupBy(launch.code, (row) => `${row.file} ${row.line}`);
  return launch.data.sources.flatMap(({ name, lines }, file) => {
    const used = launch.code.filter((row) => row.file === file).map((row) => row.line ?? 0);
    const numbers = [...new Set([...Object.keys(lines).map(Number), ...used])].sort((a, b) => a - b);
    return numbers.map((line, index) => ({ name: index ? '' : name, line, text: lines[line] ?? '', rows: byPlace.get(`${file} ${line}`) ?? [] }));
  });
}

/** @param {Launch} launch @param {(rows: Row[]) => void} choose */
function sourceList(launch, choose) {
  const lines = sourceLines(launch);
  const fullCycles = Math.max(1, ...lines.map(({ rows }) => cyclesOf(rows)));
  const elements = lines.map(({ line, text, rows }) => tableRow([line, html('code', {}, text), ...countCells(launch, rows, fullCycles)],
    { 'data-line': line, class: rows.length ? 'live' : undefined }));
  const live = lines.flatMap(({ rows }, index) => (rows.length ? [{ rows, element: elements[index] }] : []));
  makeWalkable(live.map(({ element }) => element), (index) => choose(live[index].rows));
  const body = lines.flatMap(({ name }, index) => [...(name ? [html('tr', { class: 'file' }, html('td', { colspan: 5 }, name))] : []), elements[index]]);
  const lacksText = lines.every(({ text }) => !text);
  return {
    live,
    element: lines.length > 0 && html('div', { class: 'scrolls source' },
      lacksText && note('The source was not found. Name its folder with --source.'),
      table(['Line', 'Source', 'Executed', 'Cycles', 'States'], body, 'listing')),
  };
}

/** @param {Launch} launch @param {Row} row @param {Store} store */
function details(launch, row, store) {
  const each = (/** @type {number | undefined} */ total) => number(ratio(total ?? 0, row.executed), 1);
  const states = launch.states.map((state, index) => ({ state, cycles: row.stalls[index] })).slice(1);
  const worst = greatest(states, ({ cycles }) => cycles);
  const sentences = [
    row.executed ? `It ran ${counted(row.executed, 'time')} with ${each(row.lanes)} lanes${row.gate === 'none' ? '' : `; it goes to ${unitName(launch, row.gate)}`}.` : 'It never ran.',
    worst?.cycles && `A warp waited ${each(row.warp_cycles - row.stalls[0])} cycles to issue it, most of all in ${worst.state.name}.`,
    row.sectors && `It touched ${each(row.sectors)} sectors each time.`,
    row.conflicts && `It took ${each(row.passes)} passes each time, ${each(row.conflicts)} of them for bank conflicts.`,
    ...controlSentences(row),
  ];
  return [html('code', { class: 'instruction' }, row.text), html('p', {}, sentences.filter(Boolean).join(' '), ' ',
    ['memory', 'branch'].includes(row.kind) && button('Show its lanes', () => store.set({ view: 'lanes', ...store.placeIn(launch, row.pc) }), { class: 'link' }))];
}

/** @param {Launch} launch @param {Store} store @param {AbortSignal} signal */
export function codeView(launch, store, signal) {
  const { code } = launch;
  const hottest = greatest(code, (row) => row.warp_cycles);
  if (!hottest) return note('No instruction ran.');
  const elements = code.map((row) => tableRow([pcOf(row), html('code', {}, row.text), ...countCells(launch, [row], hottest.warp_cycles), ...controlCells(row)],
    { 'data-pc': row.pc, class: 'live' }));
  makeWalkable(elements, (index) => store.set(store.placeIn(launch, code[index].pc)));
  const source = sourceList(launch, (rows) => store.set(store.placeIn(launch, (greatest(rows, (row) => row.warp_cycles) ?? rows[0]).pc)));
  const panel = html('aside', { class: 'details', 'aria-live': 'polite' });

  store.watch(signal, () => {
    const chosen = chosenRow(launch, store) ?? (store.choices.pc < 0 ? hottest : undefined);
    const line = source.live.find(({ rows }) => chosen && rows.includes(chosen));
    const related = new Set(line?.rows);
    const chosenElement = chosen && elements[code.indexOf(chosen)];
    markChosen(source.live.map(({ element }) => element), line?.element);
    markChosen(elements, chosenElement);
    elements.forEach((element, index) => element.classList.toggle('related', related.has(code[index])));
    refill(panel, chosen ? details(launch, chosen, store) : note('This launch has no code for the chosen line.'));
    requestAnimationFrame(() => [line?.element, chosenElement].forEach((element) => element && reveal(element)));
  });
  const left = launch.data.code.length - code.length;
  return html('div', {},
    flawList(launch, store),
    html('div', { class: source.element ? 'code-columns' : undefined }, source.element,
      html('div', { class: 'scrolls sass' }, table(['PC', 'SASS', 'Executed', 'Cycles', 'States', ...controlTitles(hottest)], elements, 'listing'))),
    panel,
    legend(launch.states.filter(({ name }) => launch.kernel.stalls[name] * 200 > launch.kernel.warp_cycles)),
    note('Counts are for the whole launch. Cycles are those that warps spent waiting to issue the instruction, and issuing it. ',
      !source.element && 'The input has no source lines; compile with -lineinfo for them. ',
      left > 0 && `${counted(left, 'rarely used instruction')} of this long kernel are left out.`));
}

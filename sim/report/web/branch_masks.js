// The active lanes of one warp from a branch on, as it splits and joins.
/** @import {Launch} from './launch.js' */
/** @import {Issue} from './types.js' */
import { box, drawing, html, label, note, svg } from './dom.js';
import { bitsOf, clipped, counted, greatest, groupBy, number, pcOf, range, sum } from './format.js';

const MOST_STRETCHES = 24;
const LEFT = 90;
const LANE = 15;
const ROW = 24;

/** Whether the issue's mask is the warp's active lanes. A predicated instruction's has only those that pass the predicate. @param {Issue} issue */
function showsActiveLanes({ row }) {
  return row.guard === undefined && !/\bU?P\d/.test(row.kind === 'branch' ? row.text : '') && row.gate !== 'uniform';
}

/** @param {Issue} branch */
function lanesBefore(branch) {
  const { issues } = branch.warp;
  for (let index = issues.indexOf(branch); index >= 0; index--) {
    if (showsActiveLanes(issues[index])) return (issues[index].lanes | branch.lanes) >>> 0;
    if (issues[index] !== branch && issues[index].row.kind === 'branch' && issues[index].lanes) break;
  }
  return branch.lanes;
}

/** Whether only some of the active lanes take the branch. @param {Issue} branch */
export function splitsWarp(branch) {
  return branch.lanes !== 0 && branch.lanes !== lanesBefore(branch);
}

/** Runs of instructions with the same active lanes, until the warp has reconverged. @param {Issue} branch @param {number} whole */
function stretchesAfter(branch, whole) {
  /** @type {{lanes: number, issues: Issue[]}[]} */
  const stretches = [];
  const { issues } = branch.warp;
  /** @type {Issue[]} */
  let undecided = [];
  for (const issue of issues.slice(issues.indexOf(branch) + 1)) {
    const last = stretches.at(-1);
    if (!showsActiveLanes(issue)) {
      (last && !(issue.lanes & ~last.lanes) && !undecided.length ? last.issues : undecided).push(issue);
      continue;
    }
    if (last?.lanes === issue.lanes) last.issues.push(...undecided, issue);
    else if (stretches.push({ lanes: issue.lanes, issues: [...undecided, issue] }) === MOST_STRETCHES || !(whole & ~issue.lanes)) break;
    undecided = [];
  }
  return stretches;
}

/** Whether the warp is still split where the record, or the room to show it, ends. @param {Issue} branch */
export function isCutShort(branch) {
  const whole = lanesBefore(branch);
  const stretches = stretchesAfter(branch, whole);
  const hasJoined = stretches.some(({ lanes }) => !(whole & ~lanes));
  return !hasJoined && (stretches.length === MOST_STRETCHES || !branch.warp.issues.at(-1)?.row.text.endsWith('EXIT'));
}

/** The line of most of them. The compiler may begin a path with an instruction that it gives another line. @param {Launch} launch @param {Issue[]} issues */
function placeOfMost(launch, issues) {
  return greatest([...groupBy(issues, ({ row }) => launch.placeOf(row))], ([, own]) => own.length)?.[0] || `PC ${pcOf(issues[0].row)}`;
}

/** @param {number} row @param {number} lanes @param {number | undefined} cycle @param {string} text @param {string} [kind] */
function maskRow(row, lanes, cycle, text, kind = '') {
  const y = 24 + row * ROW;
  return svg('g', { 'data-mask': lanes, class: kind },
    cycle !== undefined && label(LEFT - 10, y + ROW / 2, number(cycle), 'end soft'),
    range(32).map((lane) => box(LEFT + lane * LANE, y + 2, LANE - 2, ROW - 4, (lanes >>> lane) & 1 ? 'on' : 'off')),
    label(LEFT + 32 * LANE + 10, y + ROW / 2, clipped(text, 58)));
}

/** @param {Launch} launch @param {Issue} branch */
export function branchMasks(launch, branch) {
  const whole = lanesBefore(branch);
  const stretches = stretchesAfter(branch, whole);
  const isJoined = (/** @type {{lanes: number}} */ { lanes }) => !(whole & ~lanes);
  const cutShort = isCutShort(branch);
  const apart = stretches.filter((stretch) => !isJoined(stretch));
  const rows = stretches.map((stretch, index) => {
    const { lanes, issues } = stretch;
    const more = cutShort && index === stretches.length - 1 ? 'at least ' : '';
    return maskRow(index + 2, lanes, issues[0].cycle, isJoined(stretch)
      ? `Together from ${placeOfMost(launch, issues.slice(-1))}`
      : `${counted(bitsOf(lanes).length, 'lane')} run ${more}${counted(issues.length, 'instruction')} at ${placeOfMost(launch, issues)}`);
  });
  const taken = `${bitsOf(branch.lanes).length} of ${counted(bitsOf(whole).length, 'lane')} take it`;
  const instructions = counted(sum(apart.map(({ issues }) => issues.length)), 'instruction');
  return [
    html('p', { class: 'reason' }, splitsWarp(branch) ? `${taken}, so the warp splits, and issues ${cutShort ? 'at least ' : ''}${instructions} with some lanes idle.` : `${taken}, so the warp does not split.`),
    drawing(986, 26 + (rows.length + 2) * ROW, 'Active lanes after the branch',
      label(LEFT - 10, 11, 'Cycle', 'end soft'), [0, 8, 16, 24, 31].map((lane) => label(LEFT + lane * LANE + 6, 11, lane, 'middle soft')),
      maskRow(0, whole, undefined, 'Active before it'), maskRow(1, branch.lanes, branch.cycle, 'Take it', 'taken'), rows),
    note('A filled box is an active lane. A warp issues one path at a time.', cutShort && ' This warp had not joined again where the picture ends.'),
  ];
}

// "Why did this warp not issue?", for one warp in one cycle.
/** @import {Child} from './dom.js' */
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
/** @import {Issue, Moment, Row, Wait} from './types.js' */
import { button, html, note } from './dom.js';
import { bitsOf, counted, listed, number, pcOf, registerName, warpOf } from './format.js';
import { stateChip } from './states.js';
import { unitName } from './units.js';

/** @typedef {{text: string, culprits?: Issue[]}} Reason */
/** @typedef {{launch: Launch, moment: Moment, wait: Wait, cycle: number}} Question */

const MOST_CULPRITS = 6;

/** The registers of the producer that the waiting instruction needs. @param {Row} producer @param {Row} waiter */
function neededRegisters(producer, waiter) {
  return listed(producer.writes.filter((register) => waiter.reads.includes(register) || waiter.guard === register).map(registerName), 4);
}

/** @param {Issue} issue */
function trafficOf(issue) {
  if (issue.sectors) {
    const beyond = issue.l2Sectors ? `, of which ${issue.l2Sectors} went on to L2` : ', all found in L1';
    return ` It touched ${counted(issue.sectors, 'sector')}${beyond}.`;
  }
  return issue.conflicts ? ` Bank conflicts made it take ${counted(issue.passes, 'pass', 'passes')}.` : '';
}

/** Explains a wait for the compiler's stall count, which covers a dependence that the hardware does not check. @param {Question} question @param {Issue} previous @returns {Reason} */
function gap({ launch, moment, wait }, previous) {
  const source = moment.warp.issues.findLast((issue) => issue.cycle < wait.from && issue.ready >= wait.until - 1
    && issue.ready <= wait.until + 1 && neededRegisters(issue.row, wait.row));
  const who = previous.row.control && (launch.kernel.dependences === 'control-bits' || 'hint' in previous.row.control)
    ? 'The compiler set a stall count on the previous instruction, which holds' : 'The previous instruction holds';
  return {
    text: `${who} the warp for ${counted(wait.until - previous.cycle, 'cycle')}.${source ? ` That covers the wait for ${neededRegisters(source.row, wait.row)}.` : ''}`,
    culprits: source && source !== previous ? [source, previous] : [previous],
  };
}

/** @param {Question} question @param {Issue} producer @returns {Reason} */
function dependence(question, producer) {
  const { wait } = question;
  if (wait.cause === 'gap') return gap(question, producer);
  const registers = neededRegisters(producer.row, wait.row);
  const arrival = `, which takes ${counted(producer.ready - producer.cycle, 'cycle')}.${trafficOf(producer)}`;
  /** @type {Record<string, string>} */
  const texts = {
    result: registers ? `It needs ${registers} from this instruction${arrival}` : `It waits for this instruction to finish${arrival}`,
    sources: 'It would overwrite a register that this instruction has yet to read.',
    group: `It waits for the group of asynchronous operations that ends with this one${arrival}`,
    itself: `It is held by its previous instruction: ${wait.state.meaning}.`,
  };
  return { text: texts[wait.cause], culprits: [producer] };
}

/** @param {Question} question @returns {Reason} */
function barrier({ launch, moment, wait, cycle }) {
  const absent = launch.momentsAt(cycle).filter(({ warp, state }) => warp.block === moment.warp.block && !['barrier', 'drain'].includes(state.name));
  return {
    text: absent.length
      ? `It is at a barrier. Of its block, ${listed(absent.map(({ warp }) => `W${warp.slot}`))} ${absent.length > 1 ? 'are' : 'is'} not there yet.`
      : 'It is at a barrier. Its block has arrived, and the release is on its way.',
    culprits: wait.producer && [wait.producer],
  };
}

/** The latest instructions of this scheduler that pass a test. @param {Question} question @param {(issue: Issue) => boolean} test */
function recentIssues({ launch, moment, cycle }, test) {
  return launch.issuesBetween(cycle - launch.longestFlight, cycle + 1).filter((issue) => issue.warp.subcore === moment.warp.subcore && test(issue));
}

/** @param {Question} question @returns {Reason} */
function throttle(question) {
  const { launch, wait, cycle } = question;
  const { gate } = wait.row;
  if (wait.cause === 'saturation') {
    return { text: `The SM has all the requests to L2 in flight that it can hold (${launch.setting('l1.max_pending_requests')}), so it takes no more until replies come.` };
  }
  if (gate === 'shared' || gate === 'global') {
    const queued = recentIssues(question, (issue) => issue.gate === gate && issue.cycle < cycle && issue.start >= cycle);
    return { text: `The queue to ${unitName(launch, gate).toLowerCase()} is full: its ${launch.setting('lsu.queue_entries')} entries hold these.`, culprits: queued };
  }
  const last = recentIssues(question, (issue) => issue.cycle < cycle && (issue.gate === gate || (gate === 'fma' && issue.gate === 'fma_heavy'))).at(-1);
  return {
    text: `The ${unitName(launch, gate)} pipe is busy${last ? `: this instruction holds it for ${counted(Math.ceil(last.row.interval), 'cycle')}` : ''}.`,
    culprits: last && [last],
  };
}

/** @param {Question} question @returns {Reason} */
function dispatch(question) {
  const last = recentIssues(question, (issue) => issue.cycle < question.cycle).at(-1);
  return {
    text: last?.late
      ? `This instruction reads too many registers from one bank, which holds up the scheduler for ${counted(last.late, 'cycle')}.`
      : `The scheduler issues once in ${counted(question.launch.setting('sm.issue_cycles'), 'cycle')}, and has just issued this.`,
    culprits: last && [last],
  };
}

/** @param {Launch} launch @param {Moment} moment @param {Wait} wait @param {number} cycle @returns {Reason} */
export function reasonFor(launch, moment, wait, cycle) {
  const question = { launch, moment, wait, cycle };
  const { name, meaning } = wait.state;
  if (name === 'barrier') return barrier(question);
  if (wait.producer) return dependence(question, wait.producer);
  if (name.endsWith('_throttle')) return throttle(question);
  if (name === 'dispatch_stall') return dispatch(question);
  if (name === 'not_selected') {
    return { text: 'It was ready, but its scheduler issues from one warp a cycle, and chose another.', culprits: recentIssues(question, (issue) => issue.cycle === cycle) };
  }
  if (name === 'long_scoreboard' && wait.row.text.includes('SYNCS')) return { text: 'It waits for an mbarrier to complete its phase.' };
  return { text: `It waits because of this: ${meaning}.` };
}

/** @param {Launch} launch @param {Row} row @param {Store} store */
function instruction(launch, row, store) {
  return html('p', {}, html('code', { class: 'instruction' }, row.text),
    button(launch.placeOf(row) || `PC ${pcOf(row)}`, () => store.set({ view: 'code', pc: row.pc }), { class: 'link', title: 'Show it in the code' }));
}

/** @param {Issue} issue @param {Store} store */
function culprit(issue, store) {
  return html('li', {}, html('code', { class: 'instruction' }, issue.row.text),
    button(`${warpOf(issue)}, issued in cycle ${number(issue.cycle)}`, () => store.set({ cycle: issue.cycle, warp: issue.warp.slot }), { class: 'link', title: 'Go there' }));
}

/** @param {Launch} launch @param {Issue} issue @param {Store} store */
function issued(launch, issue, store) {
  const unit = issue.gate === 'none' ? 'no unit' : unitName(launch, issue.gate);
  return [instruction(launch, issue.row, store),
    html('p', {}, `${counted(bitsOf(issue.lanes).length, 'lane')} to ${unit}, done in cycle ${number(issue.ready)}.${trafficOf(issue)}`)];
}

/** @param {Launch} launch @param {number} slot @param {number} cycle @param {Store} store @returns {Child[]} */
export function explainMoment(launch, slot, cycle, store) {
  const moment = launch.momentAt(slot, cycle);
  if (cycle >= launch.end || cycle < launch.first) return [note("This cycle is outside this launch's window.")];
  if (!moment) {
    return [html('h2', {}, 'Why did a warp not issue?'),
      note(slot < 0 ? 'Click a warp, or choose one with ↑ and ↓.' : `No warp is in slot ${slot} in this cycle.`)];
  }
  const { warp, state, wait } = moment;
  const heading = [
    html('h2', {}, wait ? `Why did W${slot} not issue in cycle ${number(cycle)}?` : `W${slot} issued in cycle ${number(cycle)}`),
    html('p', { class: 'state' }, stateChip(state), html('strong', {}, state.name), wait && ` for ${counted(wait.until - wait.from, 'cycle')}`),
  ];
  const identity = note(`Warp ${warp.index} of block ${number(warp.block)}, on scheduler ${warp.subcore}.`);
  if (!wait) return [...heading, ...moment.issues.flatMap((issue) => issued(launch, issue, store)), identity];
  const { text, culprits = [] } = reasonFor(launch, moment, wait, cycle);
  return [...heading,
    html('h3', {}, state.name === 'drain' ? 'Its last instruction' : 'It wants to issue'), instruction(launch, wait.row, store),
    html('h3', {}, 'But'), html('p', { class: 'reason' }, text),
    html('ul', { class: 'culprits' }, culprits.slice(0, MOST_CULPRITS).map((issue) => culprit(issue, store))), identity];
}

/** @import {Issue, LaunchData, Moment, Row, Run, Warp, WarpData} from './types.js' */
import { clipped, groupBy } from './format.js';

/** A binary search for the first item that passes the test. All later items must pass it too.
 * @template T @param {T[]} items @param {(item: T) => boolean} test */
export function firstWhere(items, test) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {WarpData} data @param {LaunchData} launch @param {Run} run @returns {Warp} */
function decodeWarp(data, launch, run) {
  const rowAt = (/** @type {number} */ index) => /** @type {Row} */ (launch.code[index]);
  const slot = data.place * Number(run.config['sm.schedulers']) + data.subcore;
  /** @type {Warp} */
  const warp = { ...data, slot, issues: [], waits: [] };
  warp.issues = data.issues.map((fields) => {
    const [cycle, row, inactive, gate, start, ready, late] = fields;
    const [passes = 0, conflicts = 0, sectors = 0, l2Sectors = 0, pattern = -1, address = 0] = fields.slice(7);
    return {
      warp, cycle, row: rowAt(row), lanes: ~inactive >>> 0, gate: run.names.gates[gate], start: cycle + start,
      ready: ready < 0 ? launch.end : cycle + ready, late, passes, conflicts, sectors, l2Sectors,
      pattern: launch.patterns[pattern], address,
    };
  });
  warp.waits = data.waits.map(([from, length, state, row, cause = 0, producer = -1]) => ({
    from, until: from + length, state: run.names.states[state], row: rowAt(row), cause: run.names.causes[cause],
    producer: warp.issues[producer],
  }));
  return warp;
}

/** One launch of one run, with what the views ask of it. */
export class Launch {
  /** @param {Run} run @param {LaunchData} data */
  constructor(run, data) {
    this.run = run;
    this.data = data;
    this.kernel = data.kernel;
    this.states = run.names.states;
    this.first = data.first;
    this.end = data.end;
    this.code = data.code.filter((row) => row !== null).sort((a, b) => a.pc - b.pc);
    this.warps = data.warps.map((warp) => decodeWarp(warp, data, run));
    this.warpsBySlot = groupBy(this.warps, (warp) => warp.slot);
    /** In order of cycle; the first can be from before the window. */
    this.issues = this.warps.flatMap((warp) => warp.issues).sort((a, b) => a.cycle - b.cycle);
    this.longestFlight = this.issues.reduce((most, issue) => Math.max(most, issue.ready - issue.cycle), 1);
  }

  /** The kernel's name without its parameters. */
  get name() {
    return clipped(this.kernel.demangled_name.replace(/^void /, '').replace(/\([^()]*\)$/, ''), 60);
  }

  get title() {
    const settings = Object.entries(this.run.result.settings).map(([key, value]) => `${key}=${value}`);
    return `${this.name} on ${[this.run.result.gpu, ...settings].join(', ')}`;
  }

  /** The cycles from the first block's start to the kernel's end. */
  get runningCycles() {
    return Math.max(1, this.kernel.cycles - this.kernel.launch_cycles);
  }

  /** A key's value as a number; a flag is 0 or 1. @param {string} key */
  setting(key) {
    return Number(this.run.config[key]);
  }

  /** @param {string} name */
  metric(name) {
    return this.kernel.metrics[name];
  }

  /** "file.cu:12", or empty. @param {Row} row */
  placeOf(row) {
    return row.file === undefined ? '' : `${this.data.sources[row.file].name}:${row.line}`;
  }

  /** @param {number} from @param {number} until */
  issuesBetween(from, until) {
    const at = (/** @type {number} */ cycle) => firstWhere(this.issues, (issue) => issue.cycle >= cycle);
    return this.issues.slice(at(from), at(until));
  }

  /** The instructions that have issued by this cycle and are not done. @param {number} cycle */
  inFlight(cycle) {
    if (cycle < this.first || cycle >= this.end) return [];
    return this.issuesBetween(cycle - this.longestFlight, cycle + 1).filter((issue) => issue.ready > cycle);
  }

  /** @param {number} slot @param {number} cycle @returns {Moment | undefined} Nothing if the slot is empty. */
  momentAt(slot, cycle) {
    const warp = this.warpsBySlot.get(slot)?.find(({ start, end }) => start <= cycle && cycle < end);
    if (!warp || cycle < this.first) return undefined;
    const wait = warp.waits[firstWhere(warp.waits, ({ until }) => until > cycle)];
    if (wait && wait.from <= cycle) return { warp, state: wait.state, issues: [], wait };
    const next = firstWhere(warp.issues, (issue) => issue.cycle >= cycle);
    const issues = warp.issues.slice(next, next + 4).filter((issue) => issue.cycle === cycle);
    return issues.length ? { warp, state: this.states[0], issues } : undefined;
  }

  /** What each resident warp does in this cycle, in order of slot. @param {number} cycle */
  momentsAt(cycle) {
    return [...this.warpsBySlot.keys()].sort((a, b) => a - b).flatMap((slot) => this.momentAt(slot, cycle) ?? []);
  }

  /** The cycle that a view opens at: that of the window's middle issue. */
  get typicalCycle() {
    /** @type {Issue[]} */
    const issues = this.issuesBetween(this.first, this.end);
    return issues[issues.length >> 1]?.cycle ?? this.first;
  }
}

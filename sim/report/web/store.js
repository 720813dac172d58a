// What the reader has chosen. The address keeps it, so that a link can point at one moment of one view.
/** @import {Launch} from './launch.js' */
import { readAddress, writeAddress } from './address.js';

/**
 * @typedef {object} Choices
 * @property {string} view
 * @property {number} launch Among all launches of all runs.
 * @property {number} beside Or -1, as for all that follow.
 * @property {number} cycle
 * @property {number} warp A slot.
 * @property {number} pc
 * @property {number} of The launch whose code has that PC; -1 for the first that is shown.
 * @property {number} span Cycles across the timeline.
 */

/** @type {Choices} */
const DEFAULTS = { view: 'overview', launch: 0, beside: -1, cycle: -1, warp: -1, pc: -1, of: -1, span: -1 };
const ADDRESS_DELAY_MS = 300;

export class Store extends EventTarget {
  constructor() {
    super();
    /** @type {Launch[]} */
    this.launches = [];
    /** For what the address does not say. */
    this.start = DEFAULTS;
    this.choices = this.fromAddress();
    this.timer = 0;
    addEventListener('hashchange', () => {
      this.cancelWrite();
      this.apply(this.fromAddress());
    });
  }

  /** @returns {Choices} */
  fromAddress() {
    const address = readAddress();
    const numbers = [...address].filter(([key, value]) => Object.hasOwn(DEFAULTS, key) && /^-?\d+$/.test(value));
    return {
      ...this.start,
      ...Object.fromEntries(numbers.map(([key, value]) => [key, Number(value)])),
      view: address.get('view') ?? this.start.view,
    };
  }

  /** Takes other launches, and makes the page again. @param {Launch[]} launches @param {Partial<Choices>} start */
  load(launches, start) {
    this.cancelWrite();
    this.launches = launches;
    this.start = { ...DEFAULTS, ...start };
    this.choices = this.fromAddress();
    this.dispatchEvent(new Event('page'));
  }

  /** @param {Choices} choices */
  isOtherPage(choices) {
    return /** @type {const} */ (['view', 'launch', 'beside']).some((key) => this.choices[key] !== choices[key]);
  }

  /** @param {Choices} choices */
  apply(choices) {
    const event = new Event(this.isOtherPage(choices) ? 'page' : 'change');
    this.choices = choices;
    this.dispatchEvent(event);
  }

  /** @param {Partial<Choices>} changes */
  set(changes) {
    const choices = { ...this.choices, ...changes };
    const isNewPlace = this.isOtherPage(choices);
    if (isNewPlace && this.timer) this.write();
    this.apply(choices);
    // Browsers refuse a page that rewrites its address in every frame.
    if (isNewPlace) this.write(true);
    else if (!this.timer) this.writeLater();
  }

  /** The reader may go to another address meanwhile. That one stands, even if its event has not come yet. */
  writeLater() {
    const addressed = () => JSON.stringify(this.fromAddress());
    const before = addressed();
    this.timer = setTimeout(() => (addressed() === before ? this.write() : this.cancelWrite()), ADDRESS_DELAY_MS);
  }

  cancelWrite() {
    clearTimeout(this.timer);
    this.timer = 0;
  }

  /** @param {boolean} [isNewPlace] */
  write(isNewPlace) {
    this.cancelWrite();
    const start = new Map(Object.entries(this.start));
    writeAddress(Object.fromEntries(Object.entries(this.choices).map(([key, value]) => [key, value === start.get(key) ? undefined : value])), isNewPlace);
  }

  /** @param {Launch} launch @param {number} pc */
  placeIn(launch, pc) {
    return { pc, of: this.launches.indexOf(launch) };
  }

  /** Calls `show` now, and after each change within the page. @param {AbortSignal} signal @param {() => void} show */
  watch(signal, show) {
    this.addEventListener('change', show, { signal });
    show();
  }
}

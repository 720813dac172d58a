// What the reader has chosen. The address keeps it, so that a link can point at one moment of one view.

/**
 * @typedef {object} Choices
 * @property {string} view
 * @property {number} launch Among all launches of all runs.
 * @property {number} beside Or -1, as for all that follow.
 * @property {number} cycle
 * @property {number} warp A slot.
 * @property {number} pc
 * @property {number} span Cycles across the timeline.
 */

/** @type {Choices} */
const DEFAULTS = { view: 'overview', launch: 0, beside: -1, cycle: -1, warp: -1, pc: -1, span: -1 };
const ADDRESS_DELAY_MS = 300;

export class Store extends EventTarget {
  /** @param {Partial<Choices>} start For what the address does not say. */
  constructor(start) {
    super();
    this.start = { ...DEFAULTS, ...start };
    this.choices = this.fromAddress();
    this.timer = 0;
    addEventListener('hashchange', () => this.set(this.fromAddress()));
  }

  /** @returns {Choices} */
  fromAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const numbers = [...address].filter(([key, value]) => key in DEFAULTS && /^-?\d+$/.test(value));
    return {
      ...this.start,
      ...Object.fromEntries(numbers.map(([key, value]) => [key, Number(value)])),
      view: address.get('view') ?? this.start.view,
    };
  }

  /** @param {Partial<Choices>} changes */
  set(changes) {
    const before = this.choices;
    this.choices = { ...before, ...changes };
    const moved = /** @type {const} */ (['view', 'launch', 'beside']).some((key) => this.choices[key] !== before[key]);
    this.dispatchEvent(new Event(moved ? 'page' : 'change'));
    // Browsers refuse a page that rewrites its address in every frame.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
  }

  writeAddress() {
    const start = new Map(Object.entries(this.start));
    const changed = Object.entries(this.choices).filter(([key, value]) => value !== start.get(key));
    // In a notebook's frame, a bare fragment would be taken relative to the notebook's own address.
    const address = new URL(location.href);
    address.hash = changed.map(([key, value]) => `${key}=${value}`).join('&');
    history.replaceState(null, '', address);
  }

  /** Calls `show` now, and after each change within the page. @param {AbortSignal} signal @param {() => void} show */
  watch(signal, show) {
    this.addEventListener('change', show, { signal });
    show();
  }
}

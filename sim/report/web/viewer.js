// The views of one or more runs, with their tabs and menus.
/** @import {Child} from './dom.js' */
/** @import {Run} from './types.js' */
import { codeView } from './code_view.js';
import { comparison } from './comparison.js';
import { button, chooser, html, isTyping, note, refill } from './dom.js';
import { clamp } from './format.js';
import { lanesView } from './lanes_view.js';
import { Launch } from './launch.js';
import { overview, wholeRun } from './overview.js';
import { titlesOf } from './pairing.js';
import { smView } from './sm_view.js';
import { Store } from './store.js';
import { timelineView } from './timeline_view.js';
import { transport } from './transport.js';
import { missingWindow } from './window_note.js';

const VIEWS = [
  { id: 'overview', title: 'Overview', make: overview, needsWindow: false, plays: false },
  { id: 'sm', title: 'The SM', make: smView, needsWindow: true, plays: true },
  { id: 'timeline', title: 'Timeline', make: timelineView, needsWindow: true, plays: true },
  { id: 'code', title: 'Code', make: codeView, needsWindow: false, plays: false },
  { id: 'lanes', title: 'Lanes', make: lanesView, needsWindow: true, plays: false },
];

/** A control that keeps the focus after a click would take the space bar from Play. */
function dropFocusAfterClicks() {
  let usesPointer = false;
  addEventListener('pointerdown', () => { usesPointer = true; }, true);
  addEventListener('keydown', () => { usesPointer = false; }, true);
  for (const [type, controls] of [['click', 'button'], ['change', 'select']]) {
    addEventListener(type, ({ target }) => {
      if (usesPointer && target instanceof Element) /** @type {HTMLElement | null} */ (target.closest(controls))?.blur();
    }, true);
  }
}

export class Viewer {
  /** @param {(Child | Child[])[]} tools For the header. */
  constructor(...tools) {
    this.tools = tools;
    this.store = new Store();
    /** @type {Run[]} */
    this.runs = [];
    this.header = html('header');
    this.main = html('main');
    this.element = html('div', { class: 'viewer' }, this.header, this.main);
    this.page = new AbortController();
    this.store.addEventListener('page', () => this.showPage());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.store.set({}));
    addEventListener('keydown', (event) => {
      const view = VIEWS[Number(event.key) - 1];
      if (view && !isTyping(event) && !event.ctrlKey && !event.metaKey && !event.altKey) this.store.set({ view: view.id });
    });
    dropFocusAfterClicks();
  }

  /**
   * The earlier run stands on the left, and the same kernel of the last run beside it.
   * @param {Run[]} runs Oldest first.
   * @param {number} [besideIfAlone] The launch to show beside the first, if there is one run.
   */
  show(runs, besideIfAlone = -1) {
    this.runs = runs;
    const launches = runs.flatMap((run) => run.launches.map((data) => new Launch(run, data)));
    const latest = launches.filter(({ run }) => run === runs.at(-1));
    const partner = latest.find(({ name }) => name === launches[0].name) ?? latest[0];
    this.store.load(launches, { beside: runs.length > 1 ? launches.indexOf(partner) : besideIfAlone });
  }

  switchTheme() {
    const root = document.documentElement;
    const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    root.dataset.theme = isDark ? 'light' : 'dark';
    this.store.set({});
  }

  /** Choosing another kernel of one run takes its namesake in the other along. @param {number} launch */
  chooseLaunch(launch) {
    const { launches, choices } = this.store;
    const [old, chosen, other] = [choices.launch, launch, choices.beside].map((index) => launches[index]);
    const follows = other && other.run !== chosen.run && old?.name === other.name;
    const namesake = follows ? launches.findIndex(({ run, name }) => run === other.run && name === chosen.name) : -1;
    this.store.set({ launch, beside: namesake < 0 ? choices.beside : namesake, cycle: -1, warp: -1, pc: -1, of: -1 });
  }

  /** @param {string} shown */
  fillHeader(shown) {
    const { store, runs } = this;
    const focused = document.activeElement?.id;
    /** @type {[number, string][]} */
    const choices = store.launches.map(({ run, data, name }, index) => [index,
      `${runs.length > 1 ? `Run ${runs.indexOf(run) + 1}` : data.number}: ${name}${
        runs.length > 1 && store.launches.filter((other) => other.run === run && other.name === name).length > 1 ? `, launch ${data.number}` : ''}`]);
    const tabs = VIEWS.map(({ id, title }, index) => button([html('kbd', {}, index + 1), title],
      () => store.set({ view: id }), { id: `view-${id}`, 'aria-current': id === shown && 'page' }));
    refill(this.header,
      html('strong', { class: 'logo' }, 'smsim'),
      html('nav', { 'aria-label': 'Views' }, tabs),
      html('div', { class: 'tools' },
        choices.length > 1 && [
          chooser('Launch', choices, store.choices.launch, (launch) => this.chooseLaunch(launch)),
          chooser('Beside', [[-1, 'nothing'], ...choices], store.choices.beside, (beside) => store.set({ beside })),
        ],
        ...this.tools));
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {Launch} launch @param {string} title @param {(typeof VIEWS)[number]} view */
  pane(launch, title, view) {
    const content = view.needsWindow && !launch.warps.length ? missingWindow(launch) : view.make(launch, this.store, this.page.signal);
    return html('article', { class: 'pane' }, html('h1', { title: launch.kernel.demangled_name }, title), content);
  }

  showPage() {
    const { store, main } = this;
    const { launches, choices } = store;
    this.page.abort();
    this.page = new AbortController();
    const view = VIEWS.find(({ id }) => id === choices.view) ?? VIEWS[0];
    const shown = [launches[choices.launch] ?? launches[0], launches[choices.beside]].filter(Boolean);
    this.fillHeader(view.id);
    if (!shown.length) {
      refill(main, this.runs.length > 0 && note('No launch was recorded: no kernel of the program ran, or none that --window-launch named.'),
        this.runs.filter((run) => run.kernels.length).map(wholeRun));
      return;
    }
    const first = Math.min(...shown.map((launch) => launch.first));
    const last = Math.max(first, ...shown.map((launch) => launch.end - 1));
    const typical = Math.min(...shown.map((launch) => launch.typicalCycle));
    if (view.plays) choices.cycle = choices.cycle < 0 ? typical : clamp(choices.cycle, first, last);
    const titles = titlesOf(shown);
    document.title = `${titles[0]} · smsim`;
    main.className = `view-${view.id}${shown.length > 1 ? ' two' : ''}`;
    refill(main,
      view.plays && transport(shown, first, last, store, this.page.signal),
      view.id === 'overview' && shown.length > 1 && comparison(shown[0], shown[1]),
      html('div', { class: 'panes' }, shown.map((launch, side) => this.pane(launch, titles[side], view))));
  }
}

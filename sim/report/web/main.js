/** @import {Run} from './types.js' */
import { codeView } from './code_view.js';
import { comparison } from './comparison.js';
import { button, chooser, html, note, refill } from './dom.js';
import { clamp } from './format.js';
import { lanesView } from './lanes_view.js';
import { Launch } from './launch.js';
import { overview, wholeRun } from './overview.js';
import { smView } from './sm_view.js';
import { Store } from './store.js';
import { timelineView } from './timeline_view.js';
import { transport } from './transport.js';
import { missingWindow } from './window_note.js';

const SCHEMA = 1;
const VIEWS = [
  { id: 'overview', title: 'Overview', make: overview, needsWindow: false, plays: false },
  { id: 'sm', title: 'The SM', make: smView, needsWindow: true, plays: true },
  { id: 'timeline', title: 'Timeline', make: timelineView, needsWindow: true, plays: true },
  { id: 'code', title: 'Code', make: codeView, needsWindow: false, plays: false },
  { id: 'lanes', title: 'Lanes', make: lanesView, needsWindow: true, plays: false },
];

/** @param {Document} page @returns {Run[]} */
function runsOf(page) {
  const runs = [...page.querySelectorAll('script.run')].map((script) => JSON.parse(script.textContent ?? ''));
  return runs.filter((run) => run.schema === SCHEMA);
}

/** @param {Run} run */
function launchesOf(run) {
  return run.launches.map((data) => new Launch(run, data));
}

const runs = runsOf(document);
const launches = runs.flatMap(launchesOf);
const store = new Store(runs.length > 1 ? { beside: runs[0].launches.length } : {});
const header = html('header');
const main = html('main');
const message = html('span', { role: 'status', class: 'warning' });
let page = new AbortController();

/** @param {File} file */
async function openReport(file) {
  const before = launches.length;
  try {
    launches.push(...runsOf(new DOMParser().parseFromString(await file.text(), 'text/html')).flatMap(launchesOf));
  } catch {
    // A damaged report gets the same answer as any other file.
  }
  message.textContent = launches.length > before ? '' : `${file.name} holds no run. Choose a file from smsim run --html.`;
  if (launches.length > before) store.set({ beside: before });
}

function opener() {
  const input = html('input', { type: 'file', accept: '.html,.htm', hidden: true });
  input.addEventListener('change', () => input.files?.[0] && openReport(input.files[0]));
  return [button('Open another report…', () => input.click()), input];
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  store.set({});
}

/** @param {string} shown */
function fillHeader(shown) {
  const focused = document.activeElement?.id;
  /** @type {[number, string][]} */
  const choices = launches.map((launch, index) => [index, `${launch.data.number}: ${launch.title}`]);
  const tabs = VIEWS.map(({ id, title }, index) => button([html('kbd', {}, index + 1), title],
    () => store.set({ view: id }), { id: `view-${id}`, 'aria-current': id === shown && 'page' }));
  refill(header,
    html('strong', { class: 'logo' }, 'smsim'),
    html('nav', { 'aria-label': 'Views' }, tabs),
    html('div', { class: 'tools' },
      launches.length > 1 && [
        chooser('Launch', choices, store.choices.launch, (launch) => store.set({ launch, cycle: -1, warp: -1, pc: -1 })),
        chooser('Beside', [[-1, 'nothing'], ...choices], store.choices.beside, (beside) => store.set({ beside })),
      ],
      opener(), button('Light or dark', switchTheme, { id: 'theme' }), message));
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {Launch} launch @param {(typeof VIEWS)[number]} view */
function pane(launch, view) {
  const content = view.needsWindow && !launch.warps.length ? missingWindow(launch) : view.make(launch, store, page.signal);
  return html('article', { class: 'pane' }, html('h1', { title: launch.kernel.demangled_name }, launch.title), content);
}

function showPage() {
  page.abort();
  page = new AbortController();
  const view = VIEWS.find(({ id }) => id === store.choices.view) ?? VIEWS[0];
  const shown = [launches[store.choices.launch] ?? launches[0], launches[store.choices.beside]].filter(Boolean);
  fillHeader(view.id);
  if (!shown.length) {
    refill(main, note('No launch was recorded: no kernel of the program ran, or none that --window-launch named.'),
      runs.filter((run) => run.kernels.length).map(wholeRun));
    return;
  }
  const first = Math.min(...shown.map((launch) => launch.first));
  const last = Math.max(first, ...shown.map((launch) => launch.end - 1));
  const typical = Math.min(...shown.map((launch) => launch.typicalCycle));
  if (view.plays) store.choices.cycle = store.choices.cycle < 0 ? typical : clamp(store.choices.cycle, first, last);
  document.title = `${shown[0].title} · smsim`;
  main.className = `view-${view.id}${shown.length > 1 ? ' two' : ''}`;
  refill(main,
    view.plays && transport(shown, first, last, store, page.signal),
    view.id === 'overview' && shown.length > 1 && comparison(shown[0], shown[1]),
    html('div', { class: 'panes' }, shown.map((launch) => pane(launch, view))));
}

addEventListener('keydown', (event) => {
  const view = VIEWS[Number(event.key) - 1];
  const isTyping = event.target instanceof Element && event.target.matches('select, input[type=number]');
  if (view && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) store.set({ view: view.id });
});
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => store.set({}));
store.addEventListener('page', showPage);
document.body.append(header, main);
showPage();

// The program of a run's report.
/** @import {Run} from './types.js' */
import { readAddress, writeAddress } from './address.js';
import { button, html } from './dom.js';
import { keepReport, keptReport } from './kept_report.js';
import { Viewer } from './viewer.js';

const SCHEMA = 1;

/** Oldest first: a page has its own run before the one that --beside gave it. @param {Document} page @returns {Run[]} */
function runsOf(page) {
  const runs = [...page.querySelectorAll('script.run')].map((script) => JSON.parse(script.textContent ?? ''));
  return runs.filter((run) => run.schema === SCHEMA).reverse();
}

/** Only its own run. A damaged report gets the same answer as any other file. @param {string} text */
function runInReport(text) {
  try {
    return runsOf(new DOMParser().parseFromString(text, 'text/html')).at(-1);
  } catch {
    return undefined;
  }
}

const ownRuns = runsOf(document);
const message = html('span', { role: 'status', class: 'warning' });
const input = html('input', { type: 'file', accept: '.html,.htm', hidden: true });
const viewer = new Viewer(button('Open another report…', () => input.click()), input,
  button('Light or dark', () => viewer.switchTheme(), { id: 'theme' }), message);

/** Which of two reports is the older is told by their files, so both pages have the same order. @param {Run} run @param {number} time */
function showWith(run, time) {
  const isOlder = Math.floor(time / 1000) * 1000 < Date.parse(document.lastModified);
  viewer.show(isOlder ? [run, ...ownRuns] : [...ownRuns, run]);
}

/** @param {File} file */
async function openReport(file) {
  const text = await file.text();
  const run = runInReport(text);
  message.textContent = run ? '' : `${file.name} holds no run. Choose a file from smsim run --html.`;
  if (!run) return;
  await keepReport(`${file.lastModified} ${file.name}`, text);
  writeAddress({ other: file.name, saved: file.lastModified, launch: undefined, beside: undefined, of: undefined, pc: undefined }, true);
  showWith(run, file.lastModified);
}

async function showAddressed() {
  const [name, time] = ['other', 'saved'].map((key) => readAddress().get(key));
  const run = name && runInReport(await keptReport(`${time} ${name}`) ?? '');
  message.textContent = name && !run ? `Open ${name} to see it beside this run.` : '';
  if (run) showWith(run, Number(time));
  else viewer.show(ownRuns);
}

input.addEventListener('change', () => input.files?.[0] && openReport(input.files[0]));
addEventListener('hashchange', ({ oldURL }) => {
  if (new URLSearchParams(new URL(oldURL).hash.slice(1)).get('other') !== readAddress().get('other')) showAddressed();
});
document.body.append(viewer.element);
showAddressed();

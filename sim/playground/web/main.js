// The playground: an experiment on the left, and its run beside the previous one on the right.
/** @import {Run} from '../../report/web/types.js' */
/** @import {Experiment} from './experiment.js' */
import { readAddress, writeAddress } from '../../report/web/address.js';
import { button, html, refill, table, tableRow } from '../../report/web/dom.js';
import { number } from '../../report/web/format.js';
import { pace } from '../../report/web/pairing.js';
import { Viewer } from '../../report/web/viewer.js';
import { Controls } from './controls.js';
import { experimentIn, FILE, KEYS, keysOf, lessonOf, LISTING, openedFiles, requestFor, usualExperiment } from './experiment.js';
import { cancel, simulate } from './simulator.js';

const MOST_TRACE_BYTES = 500e6;
const MOST_LISTING_BYTES = 1e6;
const KERNELS_LISTED = 4;
const VIEW_KEYS = ['launch', 'beside', 'cycle', 'warp', 'pc', 'of'];

const viewer = new Viewer(button('Light or dark', () => viewer.switchTheme(), { id: 'theme' }));
const controls = new Controls(tryOut, open);
const status = html('div', { role: 'status', id: 'status' });
const lesson = html('article', { class: 'lesson' });
/** The runs that are shown, by their experiments' keys and oldest first. @type {Map<string, Run>} */
let shown = new Map();
let addressed = '';

/** @param {string} text */
function complain(text) {
  refill(status, html('p', { class: 'warning', role: 'alert' }, text));
  status.dataset.state = 'failed';
}

/** @param {Run} run @param {string} name */
function microseconds(run, name) {
  return (run.kernels.find((kernel) => kernel.name === name)?.cycles ?? NaN) / Number(run.config['gpu.clock_mhz']);
}

/** @param {Run} run @param {Run | undefined} before */
function outcome(run, before) {
  return table(['Kernel', 'Cycles', ...(before ? ['Against run 1'] : [])], run.kernels.slice(0, KERNELS_LISTED).map(({ name, cycles }) => tableRow([
    name.replace(/^void |\([^()]*\)$/g, ''), number(cycles),
    ...(before ? [microseconds(before, name) ? pace(microseconds(before, name), microseconds(run, name)) : ''] : [])], { 'data-cycles': cycles })));
}

/** @param {string} input */
function showLesson(input) {
  if (lesson.dataset.input === input) return;
  lesson.dataset.input = input;
  const template = lessonOf(input) && document.getElementById(`lesson-${input}`);
  refill(lesson, template instanceof HTMLTemplateElement && template.content.cloneNode(true));
}

/** Simulates what the address asks for, and is not shown yet. */
async function followAddress() {
  const address = readAddress();
  const experiment = experimentIn(address);
  const experiments = [address.has('was') ? experimentIn(new URLSearchParams(address.get('was') ?? '')) : [], experiment].flat();
  const wanted = experiments.map((one) => String(keysOf(one)));
  if (wanted.join() === addressed) return;
  addressed = wanted.join();
  cancel();
  controls.experiment = experiment;
  showLesson(experiment.input);
  const bar = html('progress', { 'aria-label': 'Simulating' });
  refill(status, html('div', { class: 'zoom' }, bar, button('Cancel', () => {
    cancel();
    addressed = '';
    complain('Cancelled.');
  })));
  status.dataset.state = 'running';
  const runs = new Map();
  try {
    for (const [index, key] of wanted.entries()) {
      const run = shown.get(key) ?? await simulate(requestFor(experiments[index]), (share) => { bar.value = share; });
      if (!run) return;
      runs.set(key, run);
    }
  } catch (error) {
    addressed = '';
    return complain(error instanceof Error ? error.message : String(error));
  }
  shown = runs;
  const all = [...runs.values()];
  viewer.show(all, lessonOf(experiment.input) ? 1 : -1);
  refill(status, outcome(all[all.length - 1], all.at(-2)));
  status.dataset.state = 'done';
}

/** The latest run stays beside it, if that is of the same kernels. @param {Experiment} experiment */
function tryOut(experiment) {
  const keys = keysOf(experiment);
  const was = [...shown.keys()].findLast((key) => key !== String(keys) && new URLSearchParams(key).get('input') === experiment.input);
  const { launches, choices } = viewer.store;
  const viewed = launches[choices.launch];
  viewer.store.write();
  // The kernel that the reader was looking at stays in view.
  const place = was && viewed && shown.get(was)?.launches.findIndex(({ number: own }) => own === viewed.data.number);
  writeAddress({
    ...Object.fromEntries([...KEYS, ...VIEW_KEYS].map((key) => [key, keys.get(key) ?? undefined])), was,
    ...(was && place && place > 0 && { launch: place, beside: place + (shown.get(was)?.launches.length ?? 0) }),
  }, true);
  followAddress();
}

/** @param {File} file */
async function open(file) {
  const isTrace = /\.smt$/i.test(file.name);
  const most = isTrace ? MOST_TRACE_BYTES : MOST_LISTING_BYTES;
  if (!isTrace && !/\.(sass|txt)$/i.test(file.name)) return complain(`${file.name}: the playground opens .smt traces and .sass listings. Record a CUDA program with \`smsim trace\`.`);
  if (file.size > most) return complain(`${file.name}: it has more than ${number(most / 1e6)} MB. Use \`smsim run\` for it.`);
  const { gpu } = controls.experiment;
  if (!isTrace) {
    const reader = new FileReader();
    reader.addEventListener('load', () => tryOut({ ...usualExperiment(LISTING), gpu, sass: String(reader.result) }));
    return reader.readAsText(file);
  }
  const input = FILE + file.name;
  const awaited = experimentIn(readAddress());
  const isAwaited = awaited.input === input && !openedFiles.has(file.name);
  openedFiles.set(file.name, new Uint8Array(await file.arrayBuffer()));
  shown = new Map();
  addressed = '';
  if (isAwaited) followAddress();
  else tryOut({ ...usualExperiment(input), gpu });
}

lesson.addEventListener('click', ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.set) tryOut({ ...controls.experiment, set: target.dataset.set });
});
addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
addEventListener('drop', (event) => {
  if (!event.dataTransfer?.files[0]) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
addEventListener('hashchange', followAddress);
document.body.append(html('aside', { class: 'bench' }, html('h1', {}, 'smsim playground'), controls.element, status, lesson), viewer.element);
followAddress();

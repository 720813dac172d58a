// The fields that describe an experiment.
/** @import {Experiment} from './experiment.js' */
import { button, html, note, refill } from '../../report/web/dom.js';
import { groupBy } from '../../report/web/format.js';
import { content } from './content.js';
import { FILE, LISTING, LISTING_SIZES, settingsIn, usualExperiment } from './experiment.js';

/** @param {string} title @param {HTMLElement} control @param {string} [hint] */
function field(title, control, hint) {
  return html('label', { title: hint }, html('span', {}, title), control);
}

export class Controls {
  /** @param {(experiment: Experiment) => void} run @param {(file: File) => void} open */
  constructor(run, open) {
    this.input = html('select', { id: 'input' });
    this.gpu = html('select', { id: 'gpu' }, [...groupBy(content.gpus, ({ generation }) => generation)].map(([generation, gpus]) => html(
      'optgroup', { label: generation }, gpus.map(({ name, description }) => html('option', { value: name }, description)))));
    this.knobs = new Map(content.knobs.map(([key]) => [key, html('input', { id: key, inputmode: 'decimal', autocomplete: 'off' })]));
    this.others = html('input', { id: 'others', list: 'keys', placeholder: 'key=value', autocomplete: 'off', spellcheck: 'false' });
    this.sass = html('textarea', { id: 'sass', rows: 9, spellcheck: 'false', wrap: 'off', 'aria-label': 'SASS listing' });
    this.sizes = new Map(LISTING_SIZES.map((key) => [key, html('input', { id: key, inputmode: 'numeric', autocomplete: 'off' })]));
    this.listing = html('div', {}, this.sass,
      html('div', { class: 'knobs three' }, [...this.sizes].map(([key, input]) => field(key[0].toUpperCase() + key.slice(1), input))),
      note('One instruction a line. A comment ', html('code', {}, '// stream'), ' gives a load new addresses in each round, and ',
        html('code', {}, '// stride=128'), ' sets the bytes between its lanes.'));
    const file = html('input', { type: 'file', accept: '.smt,.sass,.txt', hidden: true });
    this.element = html('form', {},
      html('div', { class: 'choices' }, field('Kernel', this.input), field('GPU', this.gpu)),
      this.listing,
      html('div', { class: 'knobs' }, content.knobs.map(([key, title]) => field(title, /** @type {HTMLElement} */ (this.knobs.get(key)), `${key}: ${content.keys[key]}`))),
      html('div', { class: 'choices' }, field('Others', this.others, 'Any key of the configuration')),
      html('datalist', { id: 'keys' }, Object.entries(content.keys).map(([key, meaning]) => html('option', { value: `${key}=` }, meaning))),
      html('div', { class: 'zoom' }, html('button', { class: 'run' }, 'Simulate'),
        button('Reset', () => run({ ...this.experiment, set: '' }), { title: "Go back to the GPU's own values" }),
        button('Open a file…', () => file.click(), { title: 'A trace from smsim trace, or a SASS listing' }), file));
    this.element.addEventListener('submit', (event) => {
      event.preventDefault();
      run(this.experiment);
    });
    this.input.addEventListener('change', () => run(usualExperiment(this.input.value)));
    this.gpu.addEventListener('change', () => run(this.experiment));
    file.addEventListener('change', () => {
      if (file.files?.[0]) open(file.files[0]);
      file.value = '';
    });
  }

  /** @returns {Experiment} */
  get experiment() {
    const turned = [...this.knobs].filter(([, input]) => input.value.trim()).map(([key, input]) => `${key}=${input.value.replace(/\s/g, '')}`);
    const listing = { sass: this.sass.value, ...Object.fromEntries([...this.sizes].map(([key, input]) => [key, input.value.trim()])) };
    return {
      ...usualExperiment(this.input.value), ...(this.input.value === LISTING && listing),
      gpu: this.gpu.value, set: [...turned, ...settingsIn(this.others.value)].join(' '),
    };
  }

  /** @param {Experiment} experiment */
  set experiment(experiment) {
    const { input, gpu } = experiment;
    refill(this.input, content.lessons.map(({ id, title }) => html('option', { value: id }, title)),
      html('option', { value: LISTING }, 'A SASS listing of your own'),
      input.startsWith(FILE) && html('option', { value: input }, input.slice(FILE.length)));
    this.input.value = input;
    this.gpu.value = gpu;
    const settings = settingsIn(experiment.set);
    for (const [key, knob] of this.knobs) {
      knob.placeholder = String(content.gpus.find(({ name }) => name === gpu)?.values[key] ?? '');
      knob.value = settings.findLast((setting) => setting.startsWith(`${key}=`))?.slice(key.length + 1) ?? '';
    }
    this.others.value = settings.filter((setting) => !this.knobs.has(setting.split('=')[0])).join(' ');
    this.listing.hidden = input !== LISTING;
    this.sass.value = experiment.sass;
    for (const [key, size] of this.sizes) size.value = experiment[key];
  }
}

// Writes the playground as one page, which works from a disk as well as from any web server.
// Usage: node sim/playground/site.js SMSIM MODEL_FOLDER LIBRARIES_FOLDER SITE_FOLDER
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { Marked } from 'marked';

const [smsim, modelFolder, librariesFolder, siteFolder] = process.argv.slice(2);
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const KNOBS = [
  ['sm.schedulers', 'Schedulers'], ['shared.banks', 'Banks'],
  ['sm.fp32_lanes', 'FP32 lanes'], ['latency.fp32_cycles', 'FP32 latency'],
  ['sm.int32_lanes', 'INT32 lanes'], ['sm.sfu_lanes', 'SFU lanes'],
  ['l1.size_kib', 'L1, KiB'], ['l2.size_kib', 'L2, KiB'],
  ['l2.latency_cycles', 'L2 latency'], ['dram.bandwidth_gbs', 'DRAM, GB/s'],
];
const STYLES = ['base', 'listings', 'overview', 'window'].map((name) => `sim/report/web/${name}.css`).concat('sim/playground/web/playground.css');
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src blob:; style-src 'unsafe-inline'; img-src data:";

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const ask = (...words) => execFileSync(smsim, words, { encoding: 'utf8' });
const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const gpus = JSON.parse(ask('gpus', '--json')).map(({ name, description, generation, compute_capability }) => {
  const { values } = JSON.parse(ask('config', '--json', name));
  return { name, description, generation, compute_capability, values: Object.fromEntries(KNOBS.map(([key]) => [key, values[key]])) };
});
const ids = [...read('docs/lessons/README.md').matchAll(/^\| \d+ \| \[.*?\]\((\w+)\.md\)/gm)].map((match) => match[1]);

/** The page itself takes the place of a lesson's command and picture, and an option becomes a button that tries it. */
const markdown = new Marked({
  renderer: {
    heading({ tokens }) { return `<h2>${this.parser.parseInline(tokens)}</h2>`; },
    code: () => '',
    image: () => '',
    codespan: ({ text }) => /^--set .*=\d/.test(text)
      && `<button type="button" title="Try it" data-set="${escaped(text.replaceAll('--set ', ''))}">${escaped(text.replaceAll('--set ', ''))}</button>`,
    link({ href, tokens }) {
      const id = href.replace(/\.md$/, '');
      return ids.includes(id) ? `<a href="#input=${id}">${this.parser.parseInline(tokens)}</a>` : this.parser.parseInline(tokens);
    },
  },
});

function lessonOf(id) {
  const text = read(`docs/lessons/${id}.md`);
  const own = text.match(/for gpu in ([^;]+);/)?.[1].split(' ');
  const traces = own?.map((gpu) => ({ name: `${id}-${gpu}.smt`, capability: gpus.find(({ name }) => name === gpu).compute_capability }));
  const source = `${id}.cu`;
  return {
    data: { id, title: text.match(/^# (.*)/)[1], gpu: own?.[1] ?? text.match(/--gpu (\S+)/)[1], traces: traces ?? [{ name: `${id}.smt`, capability: 0 }], source },
    page: `<template id="lesson-${id}">${markdown.parse(text)}<details><summary>${source}</summary><pre>${escaped(read(`kernels/lessons/${source}`))}</pre></details></template>`,
  };
}

const lessons = ids.map(lessonOf);
const names = lessons.flatMap(({ data }) => [data.source, ...data.traces.map(({ name }) => name)]);
const content = {
  lessons: lessons.map(({ data }) => data),
  gpus,
  knobs: KNOBS,
  keys: Object.fromEntries([...ask('config', '--keys').matchAll(/^\| `([\w.]+)`[ *]*\| (.*?) \|/gm)].map(([, key, meaning]) => [key, meaning])),
  files: Object.fromEntries([['smsim.wasm', join(modelFolder, 'smsim.wasm')], ...names.map((name) => [name, join(ROOT, 'kernels/lessons', name)])]
    .map(([name, path]) => [name, readFileSync(path, 'base64')])),
  listing: read('traces/samples/dot-product.sass').replace(/^\/\/.*\n/, ''),
  worker: `${readFileSync(join(modelFolder, 'smsim.js'), 'utf8')}\n${read('sim/playground/worker.js')}`,
};
const program = buildSync({ entryPoints: [join(ROOT, 'sim/playground/web/main.js')], bundle: true, write: false, format: 'esm' }).outputFiles[0].text;
const licences = [join(ROOT, 'LICENSE'), ...['jansson/LICENSE', 'libzstd/LICENSE', 'xz-utils/COPYING'].map((path) => join(librariesFolder, path)),
  '/usr/share/doc/emscripten/copyright'].filter(existsSync);

mkdirSync(siteFolder, { recursive: true });
writeFileSync(join(siteFolder, 'licences.txt'), licences.map((path) => readFileSync(path, 'utf8')).join('\n\n'));
writeFileSync(join(siteFolder, 'index.html'), `${read('sim/report/web/page.html').replace(/default-src[^"]*/, POLICY)}<title>smsim playground</title>
<style>${STYLES.map(read).join('')}</style>
<body>
<noscript>The playground needs JavaScript.</noscript>
${lessons.map(({ page }) => page).join('\n')}
<script type="application/json" id="content">${JSON.stringify(content).replaceAll('<', '\\u003c')}</script>
<script type="module">${program}</script>
`);
console.log(`Open ${join(siteFolder, 'index.html')} in a browser.`);

// The charts of sweep and validate in a real browser. What they show is compared with the JSON of the same command.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { report, saved, savedChart, scratch, smsim, startBrowser, withOpenPage } from './browser.js';

const MARKUP = '</script><img src=x onerror=alert(1)>&amp;';
const chain = saved('chain.sass', 'LDG.E R0, [R2.64]\nFADD R0, R0, R1\n'.repeat(10));
let browser;
let pages = 0;

before(async () => { browser = await startBrowser(); });
after(() => browser.close());

function withPage(path, use, address = '', options = {}) {
  return withOpenPage(browser, path, address, use, options);
}

/** Returns the page's path and the JSON. */
function pageOf(...words) {
  const path = join(scratch, `charts-${++pages}.html`);
  smsim(...words, '--html', path, '--json', `${path}.json`);
  return { path, outcome: JSON.parse(readFileSync(`${path}.json`, 'utf8')) };
}

function sweep(...words) {
  return pageOf('sweep', '--results', join(scratch, 'results'), ...words);
}

/** The page of a made-up sweep. `measuresOf` gives a point's measures; each kernel has the same. */
function madeUpSweep(axes, measuresOf, kernels = ['k']) {
  const count = axes.reduce((product, { values }) => product * values.length, 1);
  const points = Array.from({ length: count }, (_, index) => {
    const total = measuresOf(index);
    return { point: index + 1, status: 'ok', ...total && { total, kernels: kernels.map((name) => ({ demangled_name: name, ...total })) } };
  });
  return pageOf('sweep', '--merge', saved(`shard-${pages}.json`, JSON.stringify({ schema: 1, sweep: { input: 'made up', axes, points: count }, points }))).path;
}

function chart(page, name) {
  return page.getByRole('img', { name, exact: true });
}

function tooltips(locator) {
  return locator.locator('title').allTextContents();
}

async function attributes(locator, name) {
  return (await locator.evaluateAll((all, wanted) => all.map((one) => one.getAttribute(wanted)), name)).map(Number);
}

function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 0.1, `${actual} is not ${expected}`);
}

test('a sweep has a chart for each key and a map for each pair, with the figures of its JSON', async () => {
  const { path, outcome } = sweep('--vary=gpu=t4,a100', '--vary=gpu.sms=1..3', '--vary=l2.latency_cycles=200..400:x2', chain);
  const figure = (point, measure) => outcome.points[point].total[measure].toLocaleString('en-US');
  await withPage(path, async (page) => {
    assert.equal(await page.locator('svg').count(), 3 + 3);
    assert.equal(await page.locator('rect').count(), 2 * 3 + 2 * 2 + 3 * 2);
    assert.equal(await chart(page, 'Microseconds by gpu').locator('.bar').count(), 2);
    assert.doesNotMatch(await page.locator('section').textContent(), /NaN|undefined/);
    await page.getByLabel('Plot').selectOption('cycles');
    assert.deepEqual(await tooltips(chart(page, 'Cycles by l2.latency_cycles and gpu')), [
      `200, t4: ${figure(0, 'cycles')}`, `400, t4: ${figure(1, 'cycles')}`, `200, a100: ${figure(6, 'cycles')}`, `400, a100: ${figure(7, 'cycles')}`,
    ]);
    assert.match(await page.locator('figure', { has: chart(page, 'Cycles by gpu') }).innerText(), /At gpu.sms=1, l2.latency_cycles=200/);
    await page.reload();
    assert.equal(await chart(page, 'Cycles by gpu').count(), 1);
  });
  await withPage(path, async (page) => assert.equal(await page.locator('tr').count(), 1 + 12), '', { javaScriptEnabled: false });
});

test('points lie at their values, with a gap for one that failed and error bars for sampled ones', async () => {
  const cycles = [1000, 2000, undefined, 4000];
  const path = madeUpSweep([{ key: 'plugin.depth', values: ['0', '1', '9', '10'] }],
    (index) => cycles[index] && { cycles: cycles[index], uncertainty_cycles: index === 1 ? 500 : 0 });
  await withPage(path, async (page) => {
    const [x, y] = [await attributes(page.locator('circle'), 'cx'), await attributes(page.locator('circle'), 'cy')];
    assertNear((x[2] - x[0]) / (x[1] - x[0]), 10);
    assertNear((y[2] - y[0]) / (y[1] - y[0]), 3);
    assert.match(await page.locator('path[stroke-width="2"]').getAttribute('d'), /^M[^LM]*L[^LM]*M[^LM]*$/);
    assertNear(await page.locator('.interval').evaluate((bar) => bar.getBBox().height), y[0] - y[1]);
    assert.deepEqual(await tooltips(page.locator('svg')), ['0: 1,000', '1: 2,000 ± 500', '10: 4,000']);
  });
});

test('any measure can be plotted, and a kernel has the sum of its launches but for ratios', async () => {
  const path = madeUpSweep([{ key: 'sm.scheduler_policy', values: ['gto', 'lrr'] }],
    (index) => ({ cycles: 100, l2_hit_percent: 50, counters: { 'stride.issued': 7 * index } }), ['twice', 'once', 'twice']);
  await withPage(path, async (page) => {
    assert.deepEqual(await page.locator('section h2').allTextContents(), ['The whole run', 'twice', 'once']);
    assert.deepEqual(await tooltips(page.locator('svg')), ['gto: 0', 'lrr: 7', 'gto: 0', 'lrr: 14', 'gto: 0', 'lrr: 7']);
    await page.getByLabel('Plot').selectOption('l2_hit_percent');
    assert.deepEqual(await tooltips(page.locator('svg')), ['gto: 50', 'lrr: 50', 'gto: 50', 'lrr: 50']);
    assert.match(await page.locator('section').nth(1).innerText(), /no l2_hit_percent to plot/);
  }, 'stride.issued');
});

test('a large sweep leaves out the charts that would be too large, and keeps the others whole', async () => {
  const axis = (key, count) => ({ key, values: Array.from({ length: count }, (_, index) => String(index + 1)) });
  await withPage(madeUpSweep([axis('a', 2), axis('b', 150), axis('c', 140)], (index) => ({ cycles: 1000 + index })), async (page) => {
    assert.match(await page.locator('section').innerText(), /A plot of 21,000 points is left out/);
    assert.equal((await tooltips(chart(page, 'Map of Cycles by c and a'))).at(-1), '140, 2: 22,139');
    assert.match(await chart(page, 'Cycles by a and b').textContent(), /9 of 150/);
    assert.ok(!(await tooltips(page.locator('svg'))).some((words) => words.includes('no result')));
  });
});

test('names stay text on the page and in a saved chart', async () => {
  const path = madeUpSweep([{ key: MARKUP, values: [MARKUP, 'b'] }], () => ({ cycles: 1, [MARKUP]: 2 }), [MARKUP, 'k']);
  await withPage(path, async (page) => {
    await page.getByLabel('Plot').selectOption({ label: MARKUP });
    assert.equal(await page.locator('section h2').nth(1).textContent(), MARKUP);
    assert.equal(await page.locator('img').count(), 0);
    const file = join(scratch, 'saved.svg');
    await (await savedChart(page, 0)).saveAs(file);
    await withPage(file, async (image) => {
      assert.deepEqual(await tooltips(image), [`${MARKUP}: 2`, 'b: 2']);
      assert.equal(await image.locator('img, script, parsererror').count(), 0);
    });
  });
});

test('a comparison with a profile plots each launch in the colour of its kernel', async () => {
  const profile = saved('ncu.csv', '"ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value"\n'
    + '"0","saxpy(int, float, const float *, float *)","Speed","Elapsed Cycles","cycle","12,500"\n');
  const { path, outcome } = pageOf('validate', '--gpu', 'a100', '--profile', profile, 'traces/samples/saxpy.smt');
  await withPage(path, async (page) => {
    const [words] = await tooltips(chart(page, 'Cycles in smsim against cycles on hardware'));
    assert.match(words, /^saxpy/);
    assertNear(parseFloat(words.split(': ')[1]), outcome.kernels[0].cycles.error_percent);
    assert.equal(await page.locator('h2 span').evaluate((mark) => getComputedStyle(mark).color),
      await page.locator('circle').first().evaluate((point) => getComputedStyle(point).fill));
  });
});

test('a suite has both charts for each set, and an error lies at its height', async () => {
  const { cycles } = report('--gpu', 't4', chain).result.total;
  mkdirSync(join(scratch, 'suite'));
  saved('suite/chain.sass', readFileSync(chain));
  saved('suite/setups.csv', `setup,gpu,group,folder,cache,unit,settings,source\ncard,t4,${MARKUP},.,warm,cycles,,made up\n`);
  saved('suite/programs.csv', 'program,set,origin\nexact,test,here\nlow,test,here\nseen,fit,here\n');
  saved('suite/cases.csv', 'setup,program,command,stand_in,launch,scale,hardware,spread,warp_instructions,accelsim_cycles\n'
    + `card,exact,chain.sass,,,,${cycles},,,\ncard,low,chain.sass,,,,${2 * cycles},,,\ncard,seen,chain.sass,,,,1,,,\n`);
  await withPage(pageOf('validate', '--suite', join(scratch, 'suite'), '--programs', join(scratch, 'suite')).path, async (page) => {
    assert.equal(await page.locator('svg').count(), 4);
    assert.ok((await page.locator('svg').first().textContent()).includes(MARKUP));
    // The axis reaches 60% either way, so the middle is at 190 and -50% is 158.3 below it.
    assert.deepEqual(await attributes(page.locator('svg').nth(1).locator('circle'), 'cy'), [190, 348.3]);
  });
});

test("a plug-in's parameter is an axis, and its counters are in the plots and in a run's report", async () => {
  const words = ['--plugin', 'examples/throttle.c', '--blocks', '7', chain];
  await withPage(sweep('--vary=throttle.blocks=1,2', ...words).path, async (page) => {
    assert.deepEqual(await tooltips(chart(page, 'throttle.blocks_done by throttle.blocks')), ['1: 7', '2: 7']);
  }, 'throttle.blocks_done');
  await withPage(report('--set', 'throttle.blocks=3', ...words).path, async (page) => {
    const card = page.getByRole('region', { name: 'Plug-in throttle' });
    assert.match(await card.innerText(), /blocks=3/);
    assert.equal(await card.locator('[data-key="throttle.blocks_done"] td').last().innerText(), '7');
  });
});

test('a suite has a bar for each input and the mean, as high as its figure, with error bars where seeds differ', async () => {
  const sgemm = join(import.meta.dirname, '../../traces/samples/sgemm.smt');
  const { path, outcome } = sweep('--gpu=orin-nano-4gb', '--vary=gpu.sms=2,4', '--seeds=2', sgemm, chain);
  await withPage(path, async (page) => {
    for (const [measure, name] of [['speedup', 'Speed-up over the suite'], ['energy', 'Relative energy over the suite']]) {
      const figures = [outcome.points[1], outcome.points[3], outcome.designs[1]].map(({ relative }) => relative[measure]);
      const heights = await attributes(chart(page, name).locator('.bar'), 'height');
      assert.equal(heights.length, 3);
      heights.forEach((height, i) => assertNear(height, heights[0] * figures[i].value / figures[0].value));
      assert.equal(await chart(page, name).locator('.interval').count(), figures.filter(({ least, most }) => least < most).length);
      assert.match((await tooltips(chart(page, name).locator('.bar')))[2], /^geometric mean, gpu.sms=4: /);
    }
  });
});

// The playground in a real browser, on a laptop's screen. Its cycles are compared with the command's.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { LAPTOP, ROOT, saved, smsim, startBrowser, withOpenPage } from '../report/browser.js';

const SITE = join(ROOT, 'build/playground');
let browser;

before(async () => { browser = await startBrowser(); });
after(() => browser.close());

function withPlayground(address, use) {
  return withOpenPage(browser, join(SITE, 'index.html'), address, use, LAPTOP);
}

async function settled(page, state = 'done') {
  await page.waitForSelector('#status:not([data-state=running])');
  assert.equal(await page.getAttribute('#status', 'data-state'), state, await page.innerText('#status'));
}

async function shownCycles(page) {
  await settled(page);
  return (await page.locator('#status [data-cycles]').evaluateAll((rows) => rows.map((row) => Number(row.dataset.cycles)))).sort();
}

/** Each kernel's launches together. */
function nativeCycles(...words) {
  const sums = new Map();
  for (const { name, cycles } of JSON.parse(smsim('run', '--json', '-', ...words)).kernels) sums.set(name, cycles + (sums.get(name) ?? 0));
  return [...sums.values()].sort();
}

test('the site is under 10 MB', () => {
  assert.ok(readdirSync(SITE).reduce((bytes, name) => bytes + statSync(join(SITE, name)).size, 0) < 10e6);
});

test("every lesson, and its exercise, gives the command's cycles", async (context) => {
  await withPlayground('', async (page) => {
    await settled(page);
    const traces = readdirSync(join(ROOT, 'kernels/lessons')).filter((name) => name.endsWith('.smt'));
    for (const trace of traces) {
      const [, id, ownGpu] = trace.match(/^(\w+)(?:-(\w+))?\./);
      await page.selectOption('#input', id);
      if (ownGpu) await page.selectOption('#gpu', ownGpu);
      const words = ['--gpu', await page.inputValue('#gpu'), `kernels/lessons/${trace}`];
      assert.deepEqual(await shownCycles(page), nativeCycles(...words), trace);
      const exercise = page.locator('.lesson [data-set]').first();
      const settings = (await exercise.getAttribute('data-set')).split(' ').flatMap((setting) => ['--set', setting]);
      const start = performance.now();
      await exercise.dispatchEvent('click');
      const cycles = await shownCycles(page);
      context.diagnostic(`${trace} took ${Math.round(performance.now() - start)} ms`);
      assert.deepEqual(cycles, nativeCycles(...settings, ...words), `${trace} with its exercise`);
    }
  });
});

test('a changed key runs beside the previous run, and the address holds both', async () => {
  await withPlayground('input=banks&view=lanes', async (page) => {
    const plain = await shownCycles(page);
    await page.fill('[id="shared.banks"]', ' 33');
    await page.keyboard.press('Enter');
    const changed = await shownCycles(page);
    for (const step of ['now', 'after a reload']) {
      assert.deepEqual(await page.locator('.pane h1').allInnerTexts(), ['square on orin-nano-4gb', 'square on orin-nano-4gb, shared.banks=33'], step);
      assert.match(await page.innerText('#status'), /square.*faster/);
      assert.equal(await page.locator('.lane-picture').count(), 2);
      await page.reload();
      assert.deepEqual(await shownCycles(page), changed);
    }
    await page.evaluate(() => history.back());
    await page.waitForFunction(() => !document.getElementById('shared.banks').value);
    assert.deepEqual(await shownCycles(page), plain);
  });
});

test('a listing can be typed, with digits and spaces that the views do not take', async () => {
  const listing = 'FFMA R0, R1, R2, R0\nMUFU.RCP R3, R0 // <b>';
  await withPlayground('input=listing&view=timeline', async (page) => {
    await settled(page);
    await page.fill('#sass', '');
    await page.locator('#sass').pressSequentially(listing);
    await page.fill('#warps', '8');
    await page.click('.run');
    assert.deepEqual(await shownCycles(page), nativeCycles('--gpu', 'orin-nano-4gb', '--warps', '8', '--repeat', '100', saved('typed.sass', listing)));
    assert.equal(await page.locator('canvas').count(), 2);
  });
});

test('a trace and a listing in UTF-16 can be opened, and a reload asks for the trace again', async () => {
  const trace = 'traces/samples/transpose.smt';
  await withPlayground('gpu=a100', async (page) => {
    await settled(page);
    await page.setInputFiles('input[type=file]', join(ROOT, trace));
    await page.getByText('transpose on a100').waitFor();
    assert.deepEqual(await shownCycles(page), nativeCycles('--gpu', 'a100', trace));
    await page.reload();
    await settled(page, 'failed');
    assert.match(await page.innerText('#status'), /Open transpose.smt/);
    await page.setInputFiles('input[type=file]', saved('wide.sass', Buffer.from('\ufeffFADD R0, R0, R1\r\n', 'utf16le')));
    await page.waitForSelector('#status[data-state=done]');
    assert.equal(await page.inputValue('#sass'), 'FADD R0, R0, R1\n');
  });
});

test('bad input gets its cause, and the last run stays', async () => {
  await withPlayground('', async (page) => {
    await settled(page);
    const complaint = async (pattern) => {
      await page.locator('#status [role=alert]', { hasText: pattern }).waitFor();
      assert.equal(await page.locator('.pane').count(), 2);
    };
    await page.fill('#others', '--set l2.sise_kib = 3');
    await page.click('.run');
    await complaint(/l2.sise_kib.*l2.size_kib/);
    await page.setInputFiles('input[type=file]', saved('cut.smt', readFileSync(join(ROOT, 'traces/samples/sgemm.smt')).subarray(0, 999)));
    await complaint(/cut.smt.*cut short/);
    await page.setInputFiles('input[type=file]', saved('kernel.cu', ''));
    await complaint(/smsim trace/);
    await page.evaluate(() => { location.hash = 'input=listing&sass=%3Cimg+src%3Dx%3E'; });
    await complaint(/listing.sass:1/);
    assert.equal(await page.locator('img').count(), 0);
  });
});

test('a long run shows its progress and can be cancelled', async () => {
  await withPlayground('input=listing&blocks=1000000', async (page) => {
    await page.waitForFunction(() => document.querySelector('progress')?.value > 0);
    await page.getByRole('button', { name: 'Cancel' }).click();
    await settled(page, 'failed');
    await page.selectOption('#input', 'latency');
    assert.deepEqual(await shownCycles(page), nativeCycles('--gpu', 'orin-nano-4gb', 'kernels/lessons/latency.smt'));
  });
});

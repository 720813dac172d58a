// Comparing runs and getting about, on a laptop's screen.
import assert from 'node:assert/strict';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { LAPTOP, report, ROOT, saved, scratch, smsim, startBrowser, withOpenPage } from './browser.js';

const TRANSPOSE = readFileSync(join(ROOT, 'kernels/samples/transpose.cu'), 'utf8');
let browser, square, padded;

before(async () => {
  browser = await startBrowser();
  const source = saved('transpose.cu', TRANSPOSE);
  square = report('--gpu', 'h100', source);
  utimesSync(square.path, new Date(2020, 0), new Date(2020, 0));
  saved('transpose.cu', `// A line that moves the others.\n${TRANSPOSE.replace(/(__shared__.*)\];/, '$1 + 1];')}`);
  padded = report('--gpu', 'h100', source);
  padded.beside = report('--gpu', 'h100', '--beside', square.path, source).path;
});
after(() => browser.close());

function withPage(path, address, use, options) {
  return withOpenPage(browser, path, address, use, { ...LAPTOP, ...options });
}

function lesson(name, ...words) {
  return report('--gpu', 'orin-nano-4gb', ...words, `kernels/lessons/${name}.smt`).path;
}

async function openBeside(page, path) {
  await page.setInputFiles('input[type=file]', path);
  await page.waitForSelector('.comparison');
}

test('a fix reads the same however the two runs came together, and each side is named by what differs', async () => {
  const factor = (square.result.total.time_us / padded.result.total.time_us).toFixed(2);
  for (const [path, other] of [[padded.beside], [square.path, padded.path], [padded.path, square.path]]) {
    await withPage(path, '', async (page) => {
      if (other) await openBeside(page, other);
      assert.match(await page.innerText('.outcome'), new RegExp(`\\+ 1\\]; is ${factor} × faster than`));
      assert.deepEqual((await page.locator('.pane h1').allInnerTexts()).map((title) => title.includes('+ 1]')), [false, true]);
    });
  }
});

test('code is paired by source line, across an edit and across GPUs', async () => {
  const chosenLines = (page) => page.locator('.source .chosen').evaluateAll((rows) => rows.map((row) => Number(row.dataset.line)));
  await withPage(padded.beside, 'view=code', async (page) => {
    await page.locator('.source tr[data-line="16"]').first().click();
    assert.deepEqual(await chosenLines(page), [16, 17]);
    await page.locator('.sass code', { hasText: /^LDS/ }).first().click();
    await page.getByRole('button', { name: 'Show its lanes' }).first().click();
    assert.deepEqual(await page.locator('.pane h2 .note').allInnerTexts(), ['transpose.cu:16', 'transpose.cu:17']);
  });
  const volta = report('--gpu', 'v100', 'kernels/lessons/generations-v100.smt');
  await withPage(report('--gpu', 'h100', '--beside', volta.path, 'kernels/lessons/generations-h100.smt').path, 'view=code', async (page) => {
    for (const row of await page.locator('.pane').last().locator('.source .live').all()) {
      await row.click();
      assert.equal(new Set(await chosenLines(page)).size, 1);
    }
  });
});

test('both timelines are on the screen and pan together, and both diagrams can be read', async () => {
  await withPage(lesson('tiling'), 'view=timeline&beside=1', async (page) => {
    const frames = await Promise.all((await page.locator('.rows').all()).map((rows) => rows.boundingBox()));
    assert.ok(frames.length === 2 && frames.every(({ y, height }) => height > 150 && y + height <= 768));
    const starts = () => page.locator('canvas').evaluateAll((all) => all.map((canvas) => Number(canvas.dataset.from)));
    const [start] = await starts();
    await page.mouse.move(700, frames[0].y + 60);
    await page.mouse.down();
    await page.mouse.move(400, frames[0].y + 60, { steps: 3 });
    await page.mouse.up();
    const moved = await starts();
    assert.ok(moved[0] > start && moved[0] === moved[1]);
    await page.keyboard.press('2');
    const sizes = await page.locator('.diagram svg text').evaluateAll((all) => all.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a));
    assert.ok(Math.min(...sizes) >= 9);
  });
});

test('the verdict and the code name bank conflicts, which the fix removes', async () => {
  await withPage(padded.beside, '', async (page) => {
    assert.deepEqual((await page.locator('.verdict').allInnerTexts()).map((text) => text.includes('bank conflicts')), [true, false]);
    await page.getByRole('button', { name: 'Show it' }).click();
    // A store takes one pass and a load 32, of which 31 are conflicts.
    assert.match(await page.innerText('.view-code .flaws'), new RegExp(`transpose.cu:16.* ${Math.round(100 * 31 / 33)}% of the passes`));
  });
});

test('a count that the window cut short is a bound, and each path has its own line', async () => {
  const paths = async (page) => (await page.locator('[data-mask] text:last-child').allTextContents()).filter((text) => text.includes(' run '));
  await withPage(lesson('divergence', '--window', '0..2600'), 'view=lanes', async (page) => {
    assert.match(await page.innerText('.reason'), /issues at least/);
  });
  await withPage(lesson('divergence'), 'view=lanes', async (page) => {
    assert.equal(new Set((await paths(page)).map((text) => text.split(':')[1])).size, 2);
  });
});

test('an instruction outside the window is not swapped for another', async () => {
  await withPage(lesson('banks', '--window', '0..3000'), 'view=code', async (page) => {
    await page.locator('.sass code', { hasText: /^STG/ }).click();
    await page.getByRole('button', { name: 'Show its lanes' }).click();
    assert.match(await page.innerText('.lanes-columns > :last-child'), /^STG[^]*window has no lanes of this/);
  });
});

test("the README's first report has its source", async () => {
  await withPage(report('--gpu', 'orin-nano-4gb', 'traces/samples/sgemm.smt').path, 'view=code', async (page) => {
    assert.match(await page.innerText('.source'), /__syncthreads/);
  });
});

test("a sweep's page has its warnings and a dark mode, and a small spread looks small", async () => {
  const path = join(scratch, 'sweep.html');
  const listing = saved('odd.sass', 'FFMA R0, R0, R1, R0\nNOSUCH R2, R0\n');
  const lightness = async (...axes) => {
    smsim('sweep', '--gpu', 'a100', '--unknown-opcodes', 'alu', '--repeat', '2000', ...axes.flatMap((axis) => ['--vary', axis]), '--html', path, listing);
    let fills;
    await withPage(path, '', async (page) => {
      assert.match(await page.innerText('.warning'), /NOSUCH/);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(20, 20, 20)');
      fills = await page.locator('rect[fill^=hsl]').evaluateAll((cells) => cells.map((cell) => parseFloat(cell.getAttribute('fill').split(',')[2])));
    }, { colorScheme: 'dark' });
    return Math.max(...fills) - Math.min(...fills);
  };
  assert.ok(await lightness('gpu.launch_cycles=2000,2100', 'gpu.sms=8,16') <= 2);
  assert.ok(await lightness('latency.fp32_cycles=4,160', 'gpu.sms=8,16') > 60);
});

test('space plays after a click, the address follows the play, and Back goes to the last view', async () => {
  await withPage(lesson('latency'), '', async (page) => {
    await page.click('#view-timeline');
    await page.getByRole('button', { name: 'Step' }).click();
    await page.selectOption('#choose-speed', '64');
    await page.getByRole('button', { name: 'Zoom in' }).click();
    const start = Number(await page.inputValue('input[type=number]'));
    await page.keyboard.press('Space');
    await page.waitForFunction((cycle) => new URLSearchParams(location.hash.slice(1)).get('cycle') > cycle + 9, start);
    assert.equal(await page.innerText('.play'), 'Pause');
    await page.evaluate(() => history.back());
    await page.waitForSelector('.view-overview');
  });
});

test('Tab keeps the chosen row, the timeline scrolls to the chosen warp, and no menu is clipped', async () => {
  await withPage(lesson('occupancy'), 'view=code&launch=1', async (page) => {
    await page.locator('.sass tr[data-pc]').nth(7).click();
    const chosen = () => page.locator('.sass .chosen').getAttribute('data-pc');
    const pc = await chosen();
    for (const key of ['Shift+Tab', 'Tab', 'Tab', 'Shift+Tab']) await page.keyboard.press(key);
    assert.equal(await chosen(), pc);
    await page.evaluate(() => { location.hash = 'view=timeline&beside=1&warp=47'; });
    await page.waitForFunction(() => document.querySelectorAll('.rows')[1]?.scrollTop > 200);
    assert.ok(await page.locator('header select').evaluateAll((menus) => menus.every((menu) => menu.scrollWidth <= menu.clientWidth + 1
      && menu.clientWidth > 6 * menu.selectedOptions[0].text.length)));
  });
});

test('a report that was opened beside another is there after a reload', async () => {
  await withPage(square.path, '', async (page) => {
    await openBeside(page, padded.path);
    await page.reload();
    await page.waitForSelector('.comparison');
  });
});

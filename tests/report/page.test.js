// The report in a real browser. What it shows is compared with the JSON result of the same run.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { report, saved, smsim, startBrowser, withOpenPage } from './browser.js';

const LESSONS = 'kernels/lessons';
const GENERATIONS = [
  { gpu: 'gtx480', name: 'Fermi', trace: 'generations-gtx480', schedulers: 2, dispatch: 1, banks: 4, has: ['fma', 'fp64'], lacks: ['tensor', 'fma 0'] },
  { gpu: 'k40', name: 'Kepler', trace: 'generations-k40', schedulers: 4, dispatch: 2, banks: 4, has: ['fma', 'fp64'], lacks: ['tensor', 'fma 0'] },
  { gpu: 'orin-nano-4gb', name: 'Ampere', trace: 'tiling', schedulers: 4, dispatch: 1, banks: 2, has: ['fma_heavy 3', 'tensor 3', 'fp64'], lacks: ['bulk'] },
  { gpu: 'b200', name: 'Blackwell', trace: 'products-b200', schedulers: 4, dispatch: 1, banks: 2, has: ['tensor 3', 'tensor_memory 3', 'queued', 'bulk'], lacks: ['fp64'] },
  { gpu: 'h100', name: 'Hopper', trace: 'generations-h100', schedulers: 4, dispatch: 1, banks: 2, has: ['tensor 3', 'fp64 3', 'bulk'], lacks: ['fp64'] },
];
const LISTING = 'LDG.E R4, [R2.64]\nLDS R5, [R6] // stride=16\nMUFU.RCP R7, R8\nFFMA R0, R4, R5, R0\nFFMA R0, R0, R7, R0\nBAR.SYNC 0x0\n';
let browser;

before(async () => { browser = await startBrowser(); });
after(() => browser.close());

function withPage(path, address, use, options) {
  return withOpenPage(browser, path, address, use, options);
}

function lesson(name) {
  return report('--gpu', 'orin-nano-4gb', `${LESSONS}/${name}.smt`);
}

function numberIn(text) {
  return Number(text.replaceAll(',', '').match(/[\d.]+/)[0]);
}

async function assertShows(page, key, expected, tolerance = 0) {
  const shown = numberIn(await page.locator(`[data-key="${key}"] .value`).innerText());
  assert.ok(Math.abs(shown - expected) <= tolerance + 1e-9, `${key} is ${shown}, not ${expected}`);
}

async function checkOverview(page, kernel) {
  const { metrics } = kernel;
  await assertShows(page, 'cycles', kernel.cycles);
  await assertShows(page, 'warp_instructions', kernel.warp_instructions);
  await assertShows(page, 'time_us', kernel.time_us, 0.005);
  await assertShows(page, `limit ${kernel.occupancy_limiter}`, kernel.blocks_per_sm);
  await assertShows(page, 'achieved', metrics['sm__warps_active.avg.pct_of_peak_sustained_active'], 0.05);
  await assertShows(page, 'pipe fma', metrics['sm__inst_executed_pipe_fma.avg.pct_of_peak_sustained_active'], 0.05);
  for (const [state, cycles] of Object.entries(kernel.stalls).sort((a, b) => b[1] - a[1]).slice(0, 3)) {
    await assertShows(page, `stall ${state}`, 100 * cycles / kernel.warp_cycles, 0.05);
  }
  await assertShows(page, 'energy constant', kernel.power_w * kernel.energy_parts_j.constant / kernel.energy_j, 0.05);
  const loads = await page.locator('[data-key="global loads"] text').first().textContent();
  assert.equal(numberIn(loads), metrics['l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum']);
}

async function checkCode(page, kernel) {
  const cellsOf = (selector) => page.locator(selector).evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const shown = (await cellsOf('.sass tr[data-pc]')).map(([pc, text, executed]) => [parseInt(pc, 16), text, executed ? numberIn(executed) : 0]);
  assert.deepEqual(shown, kernel.instructions.map(({ pc, text, executed }) => [pc, text, executed]));
  const lines = (await cellsOf('.source tr.live')).filter((cells) => cells[2]);
  assert.deepEqual(lines.map(([line, , executed]) => [Number(line), numberIn(executed)]).sort(),
    kernel.lines.filter(({ executed }) => executed).map(({ line, executed }) => [line, executed]).sort());
  const { file, line } = kernel.lines.filter(({ executed }) => executed).at(-2);
  assert.equal(lines.find(([number]) => Number(number) === line)[1], readFileSync(join(LESSONS, file), 'utf8').split('\n')[line - 1]);
  await page.click(`.source tr[data-line="${line}"]`);
  assert.deepEqual(await page.locator('.sass tr.related').evaluateAll((rows) => rows.map((row) => Number(row.dataset.pc))),
    kernel.instructions.filter((row) => row.line === line).map(({ pc }) => pc));
}

/** Steps through the whole window by keyboard, and counts the letters on the warps and the dispatched instructions. */
function tallyDiagram() {
  const input = document.querySelector('input[type=number]');
  const tally = { letters: {}, dispatched: 0 };
  for (let cycle = Number(input.min); cycle <= Number(input.max); cycle++) {
    for (const { textContent } of document.querySelectorAll('.cell.resident')) {
      tally.letters[textContent.at(-1)] = (tally.letters[textContent.at(-1)] ?? 0) + 1;
    }
    tally.dispatched += document.querySelectorAll('[data-cell^=dispatch].active').length;
    dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }));
  }
  return tally;
}

async function clickCell(page, row, rows, cycle) {
  const canvas = page.locator('canvas');
  const { width, height } = await canvas.boundingBox();
  const { from, span } = await canvas.evaluate((element) => ({ ...element.dataset }));
  await canvas.click({ position: { x: 74 + (cycle + 0.5 - from) * (width - 74) / span, y: 22 + (row + 0.5) * (height - 22) / rows } });
}

for (const { gpu, name, trace, schedulers, dispatch, banks, has, lacks } of GENERATIONS) {
  test(`${name}: the overview, the code and the diagram are those of the run`, async () => {
    const { path, result } = report('--gpu', gpu, `${LESSONS}/${trace}.smt`);
    const plain = JSON.parse(smsim('run', '--gpu', gpu, '--per-instruction', '--json', '-', `${LESSONS}/${trace}.smt`));
    assert.deepEqual(result.kernels, plain.kernels, 'asking for a report changes nothing');
    await withPage(path, '', async (page) => {
      await checkOverview(page, result.kernels[0]);
      await page.selectOption('#choose-launch', '1');
      await assertShows(page, 'cycles', result.kernels[1].cycles);
      await page.click('#view-code');
      await checkCode(page, result.kernels[1]);
      await page.keyboard.press('2');
      const count = (selector) => page.locator(selector).count();
      assert.match(await page.locator('.diagram svg').textContent(), new RegExp(`^${name} SM`));
      assert.deepEqual([await count('[data-cell^=scheduler]'), await count('[data-cell^=dispatch]'), await count('[data-cell^=bank]')],
        [schedulers, schedulers * dispatch, schedulers * banks]);
      for (const part of [...has, ...lacks]) assert.equal(await count(`[data-part="${part}"]`), Number(has.includes(part)), part);
      assert.ok(await count('.token') > 0);
    });
  });

  test(`${name}: stepping through the diagram and the timeline gives the result's stalls`, async () => {
    const { path, result } = report('--gpu', gpu, '--warps', '2', '--repeat', '3', saved('loop.sass', LISTING));
    const [kernel] = result.kernels;
    await withPage(path, 'view=sm&cycle=0', async (page) => {
      const { states } = JSON.parse(await page.locator('script.run').textContent()).names;
      const { letters, dispatched } = await page.evaluate(tallyDiagram);
      assert.deepEqual(Object.fromEntries(states.map((state) => [state.name, letters[state.letter] ?? 0])), kernel.stalls);
      assert.equal(dispatched, kernel.warp_instructions);

      // The first load misses every cache, so the middle of the window lies in the wait for it.
      const middle = Math.round((kernel.cycles - kernel.launch_cycles) * 0.55);
      await page.evaluate((cycle) => { location.hash = `view=timeline&cycle=${cycle}`; }, middle);
      await clickCell(page, 1, 2, middle + 7);
      assert.match(await page.innerText('.why'), new RegExp(`W1 not issue in cycle ${(middle + 7).toLocaleString('en-US')}\\?[^]*long_scoreboard[^]*FFMA R0, R4, R5, R0[^]*needs R4[^]*LDG.E R4`));
      await page.click('.culprits button');
      assert.match(await page.innerText('.why'), /W1 issued in cycle[^]*LDG.E R4[^]*4 sectors/);
      await page.keyboard.press('ArrowUp');
      assert.match(await page.innerText('.why h2'), /W0/);
    });
  });
}

test('play, pause and the steps move through time, and the address keeps the place', async () => {
  await withPage(lesson('latency').path, 'view=sm&cycle=5000', async (page) => {
    const cycle = async () => Number(await page.inputValue('input[type=number]'));
    const tokens = () => page.locator('.token').evaluateAll((all) => all.map((token) => token.dataset.warp + token.style.transform).sort());
    const start = await tokens();
    await page.getByRole('button', { name: 'Step' }).click();
    assert.equal(await cycle(), 5001);
    assert.notDeepEqual(await tokens(), start);
    await page.keyboard.press('ArrowLeft');
    assert.deepEqual(await tokens(), start);
    await page.getByRole('button', { name: 'Play' }).click();
    await page.waitForFunction(() => document.querySelector('input[type=number]').value > 5001);
    await page.keyboard.press('Space');
    await page.waitForURL(new RegExp(`cycle=${await cycle()}`));
    assert.equal(await page.innerText('.play'), 'Play');
  });
});

test('a step that the address does not hold yet gives way to a new address', async () => {
  await withPage(lesson('latency').path, 'view=sm&cycle=5000', async (page) => {
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60000);
    await page.keyboard.press('ArrowRight');
    // On a busy machine the step's delay ends between the change of address and the event that tells of it.
    await page.evaluate(() => history.pushState(null, '', '#view=timeline&cycle=4000'));
    await page.clock.runFor(1000);
    await page.evaluate(() => dispatchEvent(new HashChangeEvent('hashchange', { oldURL: location.href })));
    assert.equal(new URL(page.url()).hash, '#view=timeline&cycle=4000');
    assert.equal(await page.locator('canvas').count(), 1);
  });
});

test('a full queue is shown with what fills it, and the timeline zooms', async () => {
  await withPage(lesson('banks').path, 'view=timeline&cycle=4000&warp=0', async (page) => {
    assert.match(await page.innerText('.why'), /mio_throttle[^]*queue to shared memory is full: its 5 entries/);
    assert.equal(await page.locator('.culprits li').count(), 5);
    const picture = () => page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
    const near = await picture();
    await page.keyboard.press('-');
    assert.equal(await page.getAttribute('canvas', 'data-span'), '160');
    assert.notEqual(await picture(), near);
  });
});

test('lanes fall on the banks, sectors and paths that their addresses and conditions give', async () => {
  const lanesIn = (page, pane) => page.locator('.pane').nth(pane).locator('.lane rect').evaluateAll((cells) => ['x', 'y'].map((axis) => new Set(cells.map((cell) => cell.getAttribute(axis))).size));
  for (const name of ['banks', 'coalescing']) {
    await withPage(lesson(name).path, 'view=lanes&beside=1', async (page) => {
      assert.deepEqual([await lanesIn(page, 0), await lanesIn(page, 1)], [[1, 32], [32, 1]]);
      assert.match(await page.locator('.reason').first().innerText(), name === 'banks' ? /32 passes, 31 of them/ : /32 sectors in 32 lines: 1,024 bytes/);
    });
  }
  await withPage(lesson('divergence').path, 'view=lanes', async (page) => {
    const masks = await page.locator('[data-mask]').evaluateAll((rows) => rows.map((row) => Number(row.dataset.mask)));
    assert.deepEqual([masks[0], masks.slice(2, 4).sort(), masks.slice(4)], [0xffffffff, [0x55555555, 0xaaaaaaaa], [0xffffffff]]);
  });
});

test('two runs stand side by side, from the command line or from a file', async () => {
  const first = lesson('coalescing');
  const second = report('--gpu', 'orin-nano-4gb', '--set', 'gpu.sms=2', '--beside', first.path, `${LESSONS}/coalescing.smt`);
  const cycles = async (page) => (await page.locator('.comparison tr').nth(2).locator('td').allInnerTexts()).slice(1, 3).map(numberIn);
  await withPage(second.path, '', async (page) => {
    assert.deepEqual(await cycles(page), [first, second].map(({ result }) => result.kernels[0].cycles));
    assert.match(await page.locator('h1').last().innerText(), /gpu.sms=2/);
  });
  await withPage(first.path, '', async (page) => {
    await page.setInputFiles('input[type=file]', saved('other.html', '<p>Not a report'));
    await page.getByText('holds no run').waitFor();
    await page.setInputFiles('input[type=file]', second.path);
    await page.waitForSelector('.comparison');
    assert.deepEqual(await cycles(page), [first, second].map(({ result }) => result.kernels[0].cycles));
  });
});

test('names and source stay text in every view', async () => {
  const markup = '</script><img/src=x/onerror=alert(1)><!--';
  saved('odd.cu', `// ${markup}\n`);
  const { path } = report(saved('odd.sass', `Function : ${markup}\n//## File "odd.cu", line 1\n${LISTING}`));
  await withPage(path, '', async (page) => {
    for (const key of '12354') {
      await page.keyboard.press(key);
      assert.ok((await page.innerText('h1')).includes(markup));
      assert.equal(await page.locator('img').count(), 0);
    }
    assert.ok((await page.innerText('.source')).includes(markup));
  });
});

test('an empty window is explained, and the theme follows the system until it is switched', async () => {
  const { path } = report('--window', '900000..', `${LESSONS}/banks.smt`);
  await withPage(path, 'view=timeline', async (page) => {
    assert.match(await page.innerText('.pane'), /no warp on SM 0 in the window/);
    const brightness = async () => numberIn((await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).split(',')[0]);
    assert.ok(await brightness() < 50);
    await page.press('#theme', 'Enter');
    assert.ok(await brightness() > 200);
  }, { colorScheme: 'dark' });
});

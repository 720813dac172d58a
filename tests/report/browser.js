// Making reports, and opening them in the Chromium that is on the machine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), 'smsim-report-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
let reports = 0;

export function saved(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

export function smsim(...words) {
  return execFileSync(process.env.SMSIM ?? join(ROOT, 'build/smsim'), words, { cwd: ROOT, stdio: 'pipe', encoding: 'utf8' });
}

/** Runs smsim with these words. Returns the report's path and the JSON result. */
export function report(...words) {
  const path = join(scratch, `${++reports}.html`);
  smsim('run', '--html', path, '--json', `${path}.json`, '--per-instruction', ...words);
  return { path, result: JSON.parse(readFileSync(`${path}.json`, 'utf8')) };
}

export function startBrowser() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error('Install Chromium, or name it in CHROMIUM.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'] });
}

/** `page.problems` collects console errors, and requests for anything but the file itself. */
export async function open(browser, path, address = '', options = {}) {
  const page = await browser.newPage({ viewport: { width: 1500, height: 860 }, reducedMotion: 'reduce', ...options });
  const url = pathToFileURL(path).href;
  page.problems = [];
  page.setDefaultTimeout(20000);
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && page.problems.push(message.text()));
  page.on('pageerror', (error) => page.problems.push(error.stack));
  page.on('request', (request) => !request.url().startsWith(url) && !request.url().startsWith('data:') && page.problems.push(request.url()));
  await page.goto(`${url}#${address}`);
  return page;
}

/** Calls `use` with the open page, which must have no problems afterwards. */
export async function withOpenPage(browser, path, address, use, options) {
  const page = await open(browser, path, address, options);
  await use(page);
  assert.deepEqual(page.problems, []);
  await page.close();
}

/** Presses a chart's button, and returns the download. */
export async function savedChart(page, index) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Save as SVG' }).nth(index).click()]);
  return download;
}

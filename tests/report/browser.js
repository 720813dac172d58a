// Making reports, and opening them in the machine's Chromium or, with BROWSER=firefox, its Firefox.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium, firefox } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), 'smsim-report-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
export const LAPTOP = { viewport: { width: 1366, height: 768 } };
const IS_FIREFOX = process.env.BROWSER === 'firefox';
/** Firefox cannot be told a page's colour scheme, so it has the dark one throughout. */
const DARK = { 'layout.css.prefers-color-scheme.content-override': 0 };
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

function inPath(...names) {
  return process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

export function startBrowser() {
  // The channel drives a Firefox that is not Playwright's own build. Later releases of Playwright need a newer one than Debian has.
  if (IS_FIREFOX) return firefox.launch({ channel: 'moz-firefox', firefoxUserPrefs: DARK, executablePath: inPath('firefox', 'firefox-esr') });
  const executablePath = process.env.CHROMIUM ?? inPath('chromium', 'chromium-browser', 'google-chrome');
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
  page.on('request', (request) => !request.url().startsWith(url) && !/^(data|blob):/.test(request.url()) && page.problems.push(request.url()));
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

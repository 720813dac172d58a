// Takes the picture of docs/studies.md again from the page that its command writes:
//     node docs/images/pictures.js stencil.html
import { join } from 'node:path';
import { open, ROOT, startBrowser } from '../../tests/report/browser.js';

const [path] = process.argv.slice(2);
if (!path) throw new Error("Give the sweep's page.");
const browser = await startBrowser();
const page = await open(browser, path, '', { viewport: { width: 1120, height: 720 } });
await page.screenshot({ path: join(ROOT, 'docs/images/sweep.png') });
await browser.close();

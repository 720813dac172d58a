// Takes the manual's charts again from the pages that its commands write:
//     node docs/images/pictures.js sweep stencil.html        (docs/studies.md)
//     node docs/images/pictures.js validation page.html      (docs/validation.md)
import { join } from 'node:path';
import { open, ROOT, savedChart, startBrowser } from '../../tests/report/browser.js';

const [kind, path] = process.argv.slice(2);
if (!['sweep', 'validation'].includes(kind) || !path) throw new Error('Give `sweep` or `validation`, and the page.');
const picture = (name) => join(ROOT, 'docs/images', name);
const browser = await startBrowser();
const page = await open(browser, path, '', { viewport: { width: 1120, height: 720 } });
if (kind === 'sweep') {
  await page.screenshot({ path: picture('sweep.png') });
} else {
  await (await savedChart(page, 0)).saveAs(picture('validation-test.svg'));
  await (await savedChart(page, 1)).saveAs(picture('validation-test-errors.svg'));
}
await browser.close();

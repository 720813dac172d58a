// Takes the pictures of the lessons and the README again: `make playground && node docs/lessons/pictures.js`.
import { join } from 'node:path';
import { LAPTOP, open, report, ROOT, startBrowser } from '../../tests/report/browser.js';

/** Name, what the report shows, the picture's height and the GPU. */
const LESSONS = [
  ['latency', 'view=timeline&beside=1&cycle=3010&warp=0&span=60', 830],
  ['occupancy', 'beside=1', 930],
  ['coalescing', 'view=lanes&beside=1', 800],
  ['banks', 'view=lanes&beside=1&pc=544', 770],
  ['divergence', 'view=lanes', 380],
  ['overlap', 'view=sm&beside=1&cycle=4700', 700],
  ['sfu', 'view=code&launch=1', 560],
  ['tiling', 'view=timeline&cycle=4104&warp=8&span=200', 940],
  ['tensor', 'launch=1', 560],
  ['streams', '', 500, 't4'],
  ['copies', 'view=timeline&beside=1&cycle=6000&warp=0&span=2000', 720],
];
const browser = await startBrowser();

async function shoot({ path }, address, height, picture) {
  // Two diagrams need more room to be seen whole.
  const width = address.includes('view=sm') && address.includes('beside') ? 2040 : 1400;
  const page = await open(browser, path, address, { viewport: { width, height } });
  await page.screenshot({ path: join(ROOT, picture) });
  await page.close();
}

for (const [name, address, height, gpu = 'orin-nano-4gb'] of LESSONS) {
  await shoot(report('--gpu', gpu, `kernels/lessons/${name}.smt`), address, height, `docs/lessons/images/${name}.png`);
}
const fermi = report('--gpu', 'gtx480', 'kernels/lessons/generations-gtx480.smt');
await shoot(report('--gpu', 'h100', '--beside', fermi.path, 'kernels/lessons/generations-h100.smt'), 'view=sm&beside=2&cycle=4000', 700, 'docs/lessons/images/generations.png');
await shoot(report('--gpu', 'b200', 'kernels/lessons/products-b200.smt'), 'view=sm&launch=1&cycle=6000', 830, 'docs/lessons/images/products.png');
await shoot(report('--gpu', 'orin-nano-4gb', 'traces/samples/sgemm.smt'), 'view=sm&cycle=6000&warp=5', 730, 'docs/images/report.png');
const playground = await open(browser, join(ROOT, 'build/playground/index.html'), 'input=latency&view=timeline&span=60&warp=0&set=latency.fp32_cycles%3D8&was=input%3Dlatency', LAPTOP);
await playground.waitForSelector('#status[data-state=done]');
await playground.screenshot({ path: join(ROOT, 'docs/images/playground.png') });
await browser.close();

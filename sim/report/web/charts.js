// The program of the pages of sweep and validate. C writes their text and tables, and a chart's data where it belongs.
/** @import {AccuracyChart} from './accuracy_charts.js' */
/** @import {SuiteChart} from './suite_charts.js' */
/** @import {SweepChart} from './sweep_charts.js' */
import { accuracyCharts } from './accuracy_charts.js';
import { colourOf } from './figure.js';
import { suiteCharts } from './suite_charts.js';
import { sweepCharts } from './sweep_charts.js';

for (const script of document.querySelectorAll('script.chart')) {
  /** @type {AccuracyChart | SuiteChart | SweepChart} */
  const chart = JSON.parse(script.textContent ?? '');
  script.after(...(chart.kind === 'sweep' ? sweepCharts(chart) : chart.kind === 'suite' ? suiteCharts(chart) : accuracyCharts(chart)));
}
for (const mark of document.querySelectorAll('[data-series]')) {
  mark.setAttribute('style', `color: ${colourOf(Number(mark.getAttribute('data-series')))}`);
}

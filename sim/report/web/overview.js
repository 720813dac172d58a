/** @import {Child} from './dom.js' */
/** @import {Launch} from './launch.js' */
/** @import {Store} from './store.js' */
/** @import {Group, Run} from './types.js' */
import { chipMap } from './chip_map.js';
import { card, html, note, table, tableRow } from './dom.js';
import { flawList } from './flaws.js';
import { counted, number, percent, ratio } from './format.js';
import { memoryChart } from './memory_chart.js';
import { roofline } from './roofline.js';
import { schedule } from './schedule.js';
import { coloursOf, stateChip } from './states.js';
import { pipePercent, PIPES, unitName } from './units.js';
import { verdict } from './verdict.js';

const STATES_SHOWN = 8;

/** @param {Child | Child[]} name @param {number} share From 0 to 100. @param {string} value @param {string} key @param {string} [colour] */
function barRow(name, share, value, key, colour) {
  const bar = html('span', { style: `width:${Math.min(share, 100)}%;${colour ? `background:${colour}` : ''}` });
  return html('div', { class: 'bar-row', 'data-key': key },
    html('span', {}, name), html('span', { class: 'bar' }, bar), html('span', { class: 'value' }, value));
}

/** @param {Launch} launch */
function headline(launch) {
  const { kernel } = launch;
  const figures = [
    ['cycles', number(kernel.cycles), `cycles, ${number(kernel.launch_cycles)} of them launch`],
    ['time_us', `${number(kernel.time_us, 2)} µs`, `at ${number(launch.setting('gpu.clock_mhz'))} MHz`],
    ['warp_instructions', number(kernel.warp_instructions), 'warp instructions'],
    ['ipc', number(launch.metric('sm__inst_executed.avg.per_cycle_active'), 2), 'a cycle on a busy SM'],
    ['lanes', number(launch.metric('smsp__thread_inst_executed_pred_on_per_inst_executed.ratio'), 1), 'of 32 lanes active'],
  ];
  return html('div', { class: 'figures' }, figures.map(([key, value, meaning]) => html('div', { 'data-key': key },
    html('span', { class: 'value' }, value), meaning)));
}

/** @param {Launch} launch */
function occupancy(launch) {
  const { kernel, data } = launch;
  const achieved = launch.metric('sm__warps_active.avg.pct_of_peak_sustained_active');
  const possible = launch.metric('sm__maximum_warps_per_active_cycle_pct');
  const most = Math.min(4 * kernel.blocks_per_sm, Math.max(...data.limits.map(({ blocks }) => blocks ?? 0)));
  const limits = data.limits.map(({ name, blocks }) => {
    const isLimiter = name === kernel.occupancy_limiter;
    return barRow(isLimiter ? html('strong', {}, `${name} ◄ limiter`) : name, blocks === null ? 0 : 100 * blocks / most,
      blocks === null ? 'any' : number(blocks), `limit ${name}`, isLimiter ? undefined : 'var(--faint)');
  });
  return card('Occupancy',
    barRow('achieved', achieved, percent(achieved), 'achieved'),
    barRow('possible', possible, percent(possible), 'possible'),
    html('h3', {}, 'Blocks on an SM that each resource allows'),
    limits,
    note(`${counted(launch.metric('launch__grid_size'), 'block')} of ${counted(launch.metric('launch__block_size'), 'thread')}, `,
      `${launch.metric('launch__registers_per_thread')} registers a thread and `,
      `${number(launch.metric('launch__shared_mem_per_block_allocated'))} bytes of shared memory a block: `,
      `${number(launch.metric('launch__waves_per_multiprocessor'), 2)} waves.`));
}

/** @param {Launch} launch */
function stalls(launch) {
  const { kernel } = launch;
  const states = launch.states.filter(({ name }) => kernel.stalls[name] * 1000 >= kernel.warp_cycles && kernel.stalls[name]);
  states.sort((a, b) => kernel.stalls[b.name] - kernel.stalls[a.name]);
  return card("Where the warps' cycles went", states.slice(0, STATES_SHOWN).map((state) => {
    const share = 100 * ratio(kernel.stalls[state.name], kernel.warp_cycles);
    return barRow([stateChip(state), state.name], share, percent(share), `stall ${state.name}`, coloursOf(state)[0]);
  }), states.length > 0 && note(`${states[0].name}: ${states[0].meaning}.`));
}

/** @param {Launch} launch */
function pipes(launch) {
  const issue = launch.metric('sm__issue_active.avg.pct_of_peak_sustained_active');
  const used = PIPES.filter((pipe) => launch.metric(`sm__inst_executed_pipe_${pipe}.sum`) || pipePercent(launch, pipe));
  return card('Pipe use',
    barRow('Issue slots', issue, percent(issue), 'issue'),
    used.map((pipe) => barRow(unitName(launch, pipe), pipePercent(launch, pipe), percent(pipePercent(launch, pipe)), `pipe ${pipe}`)),
    note('The share of its peak rate, while the SM has a block.'));
}

/** @param {Launch} launch */
function energy({ kernel, run }) {
  const { energy_j: joules, power_w: watts = 0, energy_parts_j: parts = {} } = kernel;
  if (!joules) return undefined;
  const shown = Object.entries(parts).filter(([, part]) => part * 200 >= joules).sort((a, b) => b[1] - a[1]);
  return card(`Energy: ${number(joules * 1e6, 1)} µJ at ${number(watts, 1)} W`,
    shown.map(([name, part]) => barRow(name, 100 * part / joules, `${number(watts * part / joules, 1)} W`, `energy ${name}`)),
    note(`The board's ${run.result.power?.evidence}.`));
}

/** The plug-ins that were on, each with its parameters and this launch's counts. @param {Launch} launch */
function plugins({ run, kernel }) {
  return (run.result.plugins ?? []).filter(({ enabled }) => enabled).map(({ name, parameters, counters }) => {
    const rows = Object.entries(counters).map(([counter, meaning]) => tableRow(
      [[html('code', {}, counter), note(meaning)], number(kernel.counters?.[counter] ?? 0)], { 'data-key': counter }));
    return card(`Plug-in ${name}`,
      note(Object.entries(parameters).map(([key, value]) => `${key}=${value}`).join(', ')),
      rows.length > 0 && table(['Counter', 'Count'], rows));
  });
}

/** @param {string} title @param {Group[]} groups */
function groupTable(title, groups) {
  return table([title, 'Launches', 'Cycles', 'Longest launch'], groups.map((group) => tableRow(
    [group.stand_in ? `${group.name} (stand-in)` : group.name, number(group.launches), number(group.cycles), group.longest])));
}

/** @param {Run} run */
export function wholeRun(run) {
  return card('The whole run',
    groupTable('Kernel', run.kernels),
    run.kernels.some((group) => group.stand_in) && note("A stand-in is timed with an open kernel that is not NVIDIA's code."),
    run.ranges && run.ranges.length > 0 && groupTable('NVTX range', run.ranges),
    note(`${counted(run.launch_count, 'launch', 'launches')} in ${number(run.result.total.cycles)} cycles. `,
      run.launches.length < run.launch_count && 'To look at another launch, add --window-launch N.'));
}

/** @param {Launch} launch @param {Store} store */
export function overview(launch, store) {
  const { estimate, range } = launch.kernel;
  return html('div', {},
    html('p', { class: 'verdict' }, verdict(launch)),
    flawList(launch, store),
    range && note(`In the NVTX range ${range}.`),
    launch.run.result.warnings.map((warning) => html('p', { class: 'warning' }, `Warning: ${warning}.`)),
    estimate && html('p', { class: 'warning' }, `These figures are estimates from ${number(estimate.simulated_instructions)} simulated instructions; `,
      `the cycles are uncertain by ${number(estimate.uncertainty_cycles)}. The map shows only what was simulated.`),
    headline(launch),
    schedule(launch.run),
    html('div', { class: 'cards' }, roofline(launch), occupancy(launch), stalls(launch), pipes(launch), energy(launch), plugins(launch)),
    html('div', { class: 'cards wide' }, memoryChart(launch), chipMap(launch), launch.run.launch_count > 1 && wholeRun(launch.run)));
}

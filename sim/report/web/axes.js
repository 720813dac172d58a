import { range } from './format.js';

/** @typedef {{least: number, ticks: number[], at: (value: number) => number}} Scale `at` gives a value's position. */

/** Of the values that are not NaN. Math.min cannot take a long list as arguments. @param {number[]} values */
export function extent(values) {
  return {
    least: values.reduce((least, value) => (value < least ? value : least), Infinity),
    most: values.reduce((most, value) => (value > most ? value : most), -Infinity),
  };
}

/**
 * Whole decades around the values.
 * @param {number[]} values @param {number} from @param {number} to
 * @param {number} margin The least factor between a value and an end.
 * @returns {Scale}
 */
export function logScale(values, from, to, margin) {
  const { least, most } = extent(values);
  const low = Math.floor(Math.log10(least / margin));
  const high = Math.ceil(Math.log10(most * margin));
  return {
    least: 10 ** low,
    ticks: range(high - low + 1).map((index) => 10 ** (low + index)),
    at: (value) => from + (to - from) * (Math.log10(value) - low) / (high - low),
  };
}

/**
 * A tick at each multiple of `step` from `first` to `last` times it.
 * @param {number} step @param {number} first @param {number} last @param {number} from @param {number} to
 * @returns {Scale}
 */
export function linearScale(step, first, last, from, to) {
  return {
    least: first * step,
    ticks: range(last - first + 1).map((index) => (first + index) * step),
    at: (value) => from + (to - from) * (value / step - first) / (last - first),
  };
}

/** From 0 to just over `most`, in round steps. @param {number} most @param {number} from @param {number} to */
export function scaleFromZero(most, from, to) {
  const top = most > 0 ? most : 1;
  const power = 10 ** Math.floor(Math.log10(top));
  const step = power / (top / power < 2 ? 5 : top / power < 5 ? 2 : 1);
  return linearScale(step, 0, Math.floor(top / step) + 1, from, to);
}

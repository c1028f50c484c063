// How some rows differ from the mean. This is the only statistic that cannot be known beforehand.

import { rows, variables } from "explorer/payload.js";

/**
 * The mean of these rows, and of those that they stand for if the page holds a sample.
 * @param {Float64Array} values
 * @param {number[]} members
 */
export function meanOf(values, members) {
  let [sum, total] = [0, 0];
  for (const i of members) {
    if (Number.isNaN(values[i])) continue;
    sum += rows.meanWeights[i] * values[i];
    total += rows.meanWeights[i];
  }
  return sum / total;
}

/**
 * For each variable, the rows' mean, and its distance from the mean of the whole fit in standard deviations.
 * @param {number[]} members
 */
export function differences(members) {
  const means = Float64Array.from(variables.columns, (column) =>
    column ? meanOf(column.values, members) : Number.NaN,
  );
  const { mean, std } = variables;
  return { means, distances: means.map((value, k) => (std[k] ? (value - mean[k]) / std[k] : Number.NaN)) };
}

/**
 * The positions of the numbers, the largest in size first, without the gaps.
 * @param {Float64Array} numbers
 */
export function largestFirst(numbers) {
  const sizes = numbers.map(Math.abs);
  return [...numbers.keys()].filter((i) => !Number.isNaN(sizes[i])).sort((a, b) => sizes[b] - sizes[a]);
}

// How some rows differ from the mean. This is the only statistic that cannot be known beforehand.

import { rows, variables } from "explorer/payload.js";

/**
 * Their mean, weighted as in the fit. Rows outside the fit count only when no other row is among them.
 * @param {Float64Array} values
 * @param {number[]} members
 */
export function meanOf(values, members) {
  let [weighted, weight, plain, count] = [0, 0, 0, 0];
  for (const i of members) {
    if (Number.isNaN(values[i])) continue;
    weighted += rows.weights[i] * values[i];
    weight += rows.weights[i];
    plain += values[i];
    count += 1;
  }
  return weight ? weighted / weight : plain / count;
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

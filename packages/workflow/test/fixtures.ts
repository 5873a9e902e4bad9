import { createRandom, denseRow, toClasses, toDataset } from '@svmlab/core';
import { expect } from 'vitest';

export const times = (length, make) => Array.from({ length }, (_, i) => make(i));
export const rowsOf = (x) => times(x.rows, (i) => [...denseRow(x, i)]);
export const sum = (values) => [...values].reduce((a, b) => a + b, 0);

export const refusal = (code, message) =>
  expect.objectContaining({ name: 'SvmlabError', code, message: expect.stringMatching(message) });

export function expectClose(actual, expected, tolerance = 1e-9) {
  const [a, b] = [actual, expected].map((values) => Array.from(values).flat());
  expect(a.length).toBe(b.length);
  expect(Math.max(0, ...a.map((value, k) => Math.abs(value - b[k])))).toBeLessThanOrEqual(tolerance);
}

/** Text makes a column categorical, and null is missing. */
export function table(cells) {
  const columns = Object.entries(cells).map(([name, values]) => {
    if (!values.some((value) => typeof value === 'string'))
      return { type: 'numeric', name, values: Float64Array.from(values, (value) => value ?? NaN) };
    const levels = [...new Set(values.filter((value) => value !== null))];
    const places = new Map(levels.map((level, place) => [level, place]));
    return { type: 'categorical', name, levels, codes: Int32Array.from(values, (v) => places.get(v) ?? -1) };
  });
  return { kind: 'table', rows: Object.values(cells)[0].length, columns };
}

/** Classes on a circle in the first two columns. The third is noise. */
export function clouds(rows, { classes = 2, spread = 0.7, seed = 1 } = {}) {
  const { normal } = createRandom(seed);
  const x = times(rows, (i) => {
    const angle = (2 * Math.PI * (i % classes)) / classes + 0.5;
    return [Math.cos(angle) + spread * normal(), Math.sin(angle) + spread * normal(), normal()];
  });
  return { x, y: times(rows, (i) => 'abcdefgh'[i % classes]) };
}

/** A table with gaps and columns of very different sizes, in which `mass` and `coat` decide the label. */
export function animals(rows, seed = 1) {
  const { normal, below, next } = createRandom(seed);
  const objects = times(rows, () => ({
    mass: next() < 0.05 ? null : 4000 + 800 * normal(),
    tail: 0.02 + 0.004 * normal(),
    coat: next() < 0.05 ? null : ['red', 'grey', 'black'][below(3)],
  }));
  const score = objects.map(({ mass, coat }) => ((mass ?? 4000) - 4000) / 400 + (coat === 'red' ? 1 : -0.5));
  const x = table(
    Object.fromEntries(['mass', 'tail', 'coat'].map((key) => [key, objects.map((row) => row[key])])),
  );
  return { objects, score, x, y: score.map((value) => (value + 0.4 * normal() > 0 ? 'wolf' : 'fox')) };
}

/** A user's own learner, with no help from the model package: the nearest class mean. It records its fits. */
export function centroids({ during = async () => {}, stop = () => 'converged' } = {}) {
  const fits = [];
  async function fit(given, run = {}) {
    const data = toDataset(given);
    const { classes, codes } = toClasses(data);
    const rows = rowsOf(data.x);
    const record = { rows, data, run };
    fits.push(record);
    await during(record);
    const means = classes.map((_, c) => {
      const own = rows.filter((_, i) => codes[i] === c);
      return rows[0].map((_, j) => sum(own.map((row) => row[j])) / own.length);
    });
    const nearness = (x) =>
      rowsOf(toDataset({ x }).x).map((row) =>
        means.map((mean) => -sum(mean.map((m, j) => (m - row[j]) ** 2))),
      );
    const decision = (x) => {
      const scores = nearness(x).map((near) =>
        classes.length === 2 ? [near[1] - near[0]] : near.map((own) => own - sum(near) / near.length),
      );
      return { rows: scores.length, columns: scores[0].length, values: Float64Array.from(scores.flat()) };
    };
    const predict = (x) => nearness(x).map((near) => classes[near.indexOf(Math.max(...near))]);
    record.model = {
      data: { means },
      task: 'classification',
      classes,
      report: { solver: 'centroids', options: {}, stop: stop(record), warnings: [] },
      decision,
      predict,
      decisionBatch: async (x) => decision(x),
      predictBatch: async (x) => predict(x),
    };
    return record.model;
  }
  return { name: 'centroids', task: 'classification', options: {}, fit, fits };
}

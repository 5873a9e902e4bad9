/** What a format 1 model means, row by row, from docs/model-file.md and with none of the product's code. */
import { plugins } from './plugins.js';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const dot = (u, v) => sum(Array.from(u, (value, j) => value * (v[j] ?? 0)));
const firstHighest = (values) => values.indexOf(Math.max(...values));
const pairsOf = (k) => times(k, (a) => times(k - a - 1, (gap) => [a, a + gap + 1])).flat();
const logistic = (z) => 1 / (1 + Math.exp(-z));
const clamp = (p) => Math.min(1 - 1e-12, Math.max(1e-12, p));

function rowOf({ kind, columns, values, indices, offsets }, i) {
  if (kind === 'dense') return [...values.subarray(i * columns, (i + 1) * columns)];
  const row = times(columns, () => 0);
  for (let k = offsets[i]; k < offsets[i + 1]; k++) row[indices[k]] = values[k];
  return row;
}

function kernelValue({ name, gamma, degree, coef0, id }, x, v) {
  const [a, b] = [x, v].map((row) => times(Math.max(x.length, v.length), (j) => row[j] ?? 0));
  if (name === 'custom') return plugins.find((plugin) => plugin.id === id).compute(a, b);
  if (name === 'rbf') return Math.exp(-gamma * sum(a.map((value, j) => (value - b[j]) ** 2)));
  if (name === 'laplacian') return Math.exp(-gamma * Math.hypot(...a.map((value, j) => value - b[j])));
  if (name === 'chi2')
    return Math.exp(-gamma * sum(a.map((value, j) => (value - b[j]) ** 2 / (value + b[j] || 1))));
  if (name === 'poly') return (gamma * dot(a, b) + coef0) ** degree;
  return name === 'sigmoid' ? Math.tanh(gamma * dot(a, b) + coef0) : dot(a, b);
}

function expand({ kernel, vectors, coefficients, intercepts }, x) {
  const terms = times(vectors.rows, (j) => [
    kernelValue(kernel, x, rowOf(vectors, j)),
    rowOf(coefficients, j),
  ]);
  return Array.from(intercepts, (b, c) => b + sum(terms.map(([value, row]) => value * row[c])));
}

function fastfood({ columns, signs, order, gaussians, scales }, x) {
  let size = 4;
  while (size < columns) size *= 2;
  const sign = (i, j) => (-1) ** (i & j).toString(2).replaceAll('0', '').length;
  const hadamard = (v) => v.map((_, i) => sum(times(size, (j) => sign(i % size, j) * v[i - (i % size) + j])));
  const u = hadamard(Array.from(signs, (s, j) => s * (j % size < columns ? (x[j % size] ?? 0) : 0)));
  const v = hadamard(Array.from(gaussians, (g, j) => g * u[order[j]]));
  return [...scales].flatMap((s, f) =>
    [Math.cos, Math.sin].map((of) => of(s * v[f]) / Math.sqrt(scales.length)),
  );
}

function dateFeatures(parts, days, fill) {
  const waves = (period) => {
    const angle = (2 * Math.PI * (days % period)) / period;
    return [Math.sin(angle), Math.cos(angle), Math.sin(2 * angle) / 2, Math.cos(2 * angle) / 2];
  };
  const weekday = (new Date(days * 86_400_000).getUTCDay() + 3) % 7;
  const all = { year: waves(365.2425), week: times(7, (k) => +(k === weekday)), day: waves(1) };
  return parts.flatMap((part) => (part === 'trend' ? (days ?? fill) : all[part].map((value) => value || 0)));
}

function bound(bounds, x) {
  if (!bounds) return x;
  const { below, above, extrapolates } = bounds;
  return Array.from(below.edge, (least, j) => {
    const value = x[j] ?? 0;
    if (!extrapolates && value < below.far[j]) return below.standIn[j];
    if (!extrapolates && value > above.far[j]) return above.standIn[j];
    return value < least ? least : Math.min(value, above.edge[j]);
  });
}

/** Text in the plainest spelling of what it means. */
function respelled(text, { type, levels = [], reading }) {
  const { unit = '', decimal, dateOrder, missing = ['NA', '?'] } = reading;
  if (levels.includes(text)) return text;
  if (text === '' || missing.includes(text)) return '';
  if (type === 'categorical')
    return levels.find((level) => level.toLowerCase() === text.toLowerCase()) ?? text;
  const [a, b, year] = text.split('/').map((part) => part.padStart(2, '0'));
  if (type === 'date') return !year ? text : dateOrder === 'mdy' ? `${year}-${a}-${b}` : `${year}-${b}-${a}`;
  if (unit === 'h:mm') return sum(text.split(':').map((part, k) => part / 60 ** k));
  const digits = text.replace(unit, '');
  return (decimal === ',' ? digits.replaceAll('.', '').replace(',', '.') : digits) / (unit === '%' ? 100 : 1);
}

/** For the characters that the pinned rows have. */
function textFeatures({ words, pieces, idf }, cell) {
  const text = (cell ?? '').normalize('NFKC').toLowerCase();
  const own = text.match(/[a-zé\d]+(?:'[a-z]+)?|\S/gu) ?? [];
  const runs = (word) => {
    const padded = [...` ${word} `];
    const ofSize = (size) =>
      times(Math.max(0, padded.length - size + 1), (k) => padded.slice(k, k + size).join(''));
    return padded.length === 3 ? ` ${word}` : [2, 3, 4, 5].flatMap(ofSize);
  };
  function part(kept, found, first) {
    const counts = kept.map((term) => found.filter((each) => each === term).length);
    const sizes = counts.map((count, j) => count && (1 + Math.log(count)) * idf[first + j]);
    const length = Math.sqrt(dot(sizes, sizes));
    return sizes.map((size) => size && Math.fround(size / length));
  }
  const pairs = own.slice(1).map((word, k) => `${own[k]} ${word}`);
  return [...part(words, [...own, ...pairs], 0), ...part(pieces, own.flatMap(runs), words.length)];
}

function encodeCell(column, given) {
  const { type, levels, fill, reading, parts = ['trend'] } = column;
  const cell = typeof given !== 'string' ? given : reading ? respelled(given.trim(), column) : given.trim();
  const missing = (cell ?? '') === '';
  if (type === 'categorical') {
    const spells = (level) =>
      typeof cell === 'number' ? +level === cell : level.toLowerCase() === `${cell}`;
    const place = missing ? fill : typeof cell === 'string' ? levels.indexOf(cell) : levels.findIndex(spells);
    return times(Math.max(levels.length, fill + 1), (j) => +(j === place));
  }
  if (column.daily) {
    const angle = (Math.PI * cell) / 12;
    const waves = [Math.sin(angle), Math.cos(angle), Math.sin(2 * angle) / 2, Math.cos(2 * angle) / 2];
    return missing ? [fill, 0, 0, 0, 0] : [+cell, ...waves];
  }
  if (type === 'numeric') return [missing ? fill : +cell];
  if (missing) return dateFeatures(parts, undefined, fill);
  const zoned = /:.*[Z+-]/.test(cell) || !cell.includes(':') ? cell : `${cell}Z`;
  return dateFeatures(parts, Date.parse(zoned.replace(' ', 'T')) / 86_400_000);
}

const compress = (u) => Math.sign(u) * Math.log(1 + Math.abs(u));
const expandTail = (t, tail) =>
  tail ? tail.centre + tail.scale * Math.sign(t) * (Math.exp(Math.abs(t)) - 1) : t;
const pickKept = (cells, { kept }) => Array.from(kept, (j) => cells[j]);
const stepMeanings = {
  'svmlab.tails': (cells, { centres, scales }) =>
    cells.map((x, j) => (scales[j] ? compress((x - centres[j]) / scales[j]) : x)),
  'svmlab.scaling': (cells, { centres, scales }) =>
    cells.map((x, j) => (x - (centres[j] ?? 0)) / (scales[j] ?? 1)),
  'svmlab.weights': (cells, weights) => cells.map((x, j) => x * (weights[j] ?? 1)),
};

function encode({ columns, features, bounds, scaling, steps = [] }, x) {
  const scale = (value, j) =>
    j < scaling?.scales.length ? (value - scaling.centres[j]) / scaling.scales[j] : value;
  const ofColumns = (isText, meant) =>
    columns?.flatMap((column) => ((column.type === 'text') === isText ? meant(column, x[column.name]) : []));
  const row = [...bound(bounds, ofColumns(false, encodeCell) ?? x), ...(ofColumns(true, textFeatures) ?? [])];
  const scaled = times(Math.max(features, row.length), (j) => scale(row[j] ?? 0, j));
  return steps.reduce((cells, { step, saved }) => (stepMeanings[step] ?? pickKept)(cells, saved), scaled);
}

function labelOf({ kind, classes, precedence, labels }, scores) {
  if (labels) return labels.filter((_, c) => scores[c] > 0);
  if (!classes) return kind === 'regression' ? scores[0] : scores[0] >= 0 ? 1 : -1;
  const order = precedence ?? [...classes.keys()];
  const best = (merit, among = order) => among[firstHighest(among.map((c) => merit[c]))];
  if (kind === 'one-vs-rest' && classes.length > 2) return classes[best(scores)];
  const [votes, sums] = times(2, () => classes.map(() => 0));
  pairsOf(classes.length).forEach(([a, b], p) => {
    const level = precedence && order.indexOf(b) > order.indexOf(a) ? b : a;
    votes[scores[p] === 0 ? level : scores[p] > 0 ? b : a]++;
    [sums[a], sums[b]] = [sums[a] - scores[p], sums[b] + scores[p]];
  });
  const leaders = order.filter((c) => votes[c] === Math.max(...votes));
  return classes[precedence ? leaders[0] : best(sums, leaders)];
}

function chance({ method, slope, intercept, scores, probabilities }, score) {
  if (method === 'platt') return clamp(logistic(slope * score + intercept));
  const k = scores.findIndex((knot) => knot > score);
  if (k <= 0) return clamp(probabilities.at(k));
  const share = (score - scores[k - 1]) / (scores[k] - scores[k - 1]);
  return clamp((1 - share) * probabilities[k - 1] + share * probabilities[k]);
}

/** Minimises Σ (r(j, i) pᵢ − r(i, j) pⱼ)² on Σp = 1, by elimination on the optimality conditions. */
function couple(k, r) {
  const own = (i) => sum(times(k, (j) => (j === i ? 0 : r(j, i) ** 2)));
  const rows = times(k, (i) => [...times(k, (j) => (i === j ? own(i) : -r(j, i) * r(i, j))), 1, 0]);
  rows.push([...times(k, () => 1), 0, 1]);
  for (let c = 0; c <= k; c++) {
    const pivot = c + firstHighest(rows.slice(c).map((row) => Math.abs(row[c])));
    [rows[c], rows[pivot]] = [rows[pivot], rows[c]];
    rows.forEach(
      (row, i) => i !== c && (rows[i] = row.map((v, j) => v - (row[c] / rows[c][c]) * rows[c][j])),
    );
  }
  return times(k, (i) => rows[i][k + 1] / rows[i][i]);
}

const overSum = (values) => values.map((value) => value / sum(values));

/** A score for each class. */
function classScores({ head: { kind, classes }, scores, label }) {
  if (classes.length === 2) return [-scores[0], scores[0]];
  if (kind === 'one-vs-rest') return scores;
  const contests = (c) =>
    pairsOf(classes.length).flatMap(([a, b], p) => (c === b ? scores[p] : c === a ? -scores[p] : []));
  const worst = classes.map((_, c) => Math.min(...contests(c)));
  const most = Math.max(...worst);
  return most > 0 ? worst : worst.with(classes.indexOf(label), most + 1e-9);
}

function ruled({ threshold, abstain }, inner) {
  const { classes } = inner.head;
  if (!classes) return inner;
  const scores = classScores(inner);
  const c = classes.indexOf(threshold?.positive);
  const lead = threshold && (inner.probabilities ?? scores)[c] - threshold.at;
  const confidence = threshold ? Math.abs(lead) : Math.max(...scores);
  const silent = abstain && (confidence < abstain.below || Math.abs(confidence - abstain.blank) < 1e-9);
  return { ...inner, label: silent ? null : threshold ? classes[lead >= 0 ? c : 1 - c] : inner.label };
}

function calibrate({ curves, present, power, anchored }, plain) {
  const {
    head: { kind, classes },
    scores: inner,
  } = plain;
  const chances = inner.map((score, c) => chance(curves[c], score));
  let scores, probabilities;
  if (classes.length === 2) {
    const { method, slope, intercept } = curves[0];
    scores = [method === 'platt' ? slope * inner[0] + intercept : Math.log(chances[0] / (1 - chances[0]))];
    probabilities = [logistic(-scores[0]), logistic(scores[0])];
  } else {
    const later = (i, j) =>
      chances[pairsOf(classes.length).findIndex(([a, b]) => a === present[i] && b === present[j])];
    const shares =
      kind === 'one-vs-rest'
        ? Array.from(present, (c) => chances[c])
        : couple(present.length, (i, j) => (i > j ? later(j, i) : 1 - later(i, j)));
    const raised = power ? overSum(shares).map((p) => Math.max(1e-12, p) ** power) : shares;
    const share = (c) => Math.max(1e-12, overSum(raised)[present.indexOf(c)]);
    scores = classes.map((_, c) => (present.includes(c) ? Math.log(share(c)) : -1000));
    probabilities = scores.map(Math.exp);
    const shift = anchored ? Math.max(...classScores(plain)) - Math.max(...scores) : 0;
    scores = scores.map((score) => score + shift);
  }
  return {
    head: { kind: 'one-vs-rest', classes },
    scores,
    probabilities,
    label: classes[firstHighest(probabilities)],
  };
}

/** `{ head, scores, label, probabilities? }` for one row: a list of numbers, or an object of cells. */
export function meaning(model, x) {
  const scored = (scores, head = model.head) => ({
    head,
    scores,
    label: labelOf(head, scores),
    ...(head.sigmoids && {
      probabilities: head.sigmoids.map(({ slope, offset }, c) => logistic(slope * scores[c] + offset)),
    }),
  });
  const { kind, features, map, targetScaling } = model;
  if (model.logistic) {
    const plain = meaning({ ...model, logistic: false }, x);
    return { ...plain, probabilities: overSum(classScores(plain).map(logistic)) };
  }
  if (kind === 'linear')
    return scored(
      Array.from(
        model.intercepts,
        (b, c) => b + dot(model.weights.subarray(c * features, (c + 1) * features), x),
      ),
    );
  if (kind === 'svmlab.rule') return ruled(model, meaning(model.model, x));
  if (kind === 'expansion') return scored(expand(model, bound(model.bounds, x)));
  if (kind === 'routed') return meaning(model.experts[meaning(model.router, x).label], x);
  if (kind === 'mapped')
    return meaning(model.model, map.name === 'nystrom' ? expand(map, x) : fastfood(map, x));
  if (kind === 'calibrated') {
    const plain = meaning(model.model, x);
    return { ...calibrate(model, plain), ...(model.keepsLabels && plain) };
  }
  if (kind === 'stump')
    return scored([x[0] - model.threshold[0]], { kind: 'one-vs-rest', classes: model.classes });
  const row = encode(model, x);
  const inner = meaning(model.model, row);
  const trend = model.trend ? model.trend.slope * row[model.trend.feature] : 0;
  return targetScaling
    ? scored(
        [expandTail(targetScaling.centre + targetScaling.scale * inner.scores[0] + trend, model.targetTail)],
        inner.head,
      )
    : inner;
}

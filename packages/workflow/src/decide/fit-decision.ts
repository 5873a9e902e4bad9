/** From held-out scores to the layers that go around a model: its calibration, and then its rule. */
import { toTargets, type Label, type Scores } from '@svmlab/core';
import { gather } from '@svmlab/core/numerics';
import type { CalibratedData, ModelData, Plugin, Tagged } from '@svmlab/model';
import {
  anchor,
  calibratedScores,
  classScores,
  kindsWith,
  toProbabilities,
  type ClassHead,
  type Grounds,
  type Rule,
} from '@svmlab/model/forms';
import type { Rows } from '../data.js';
import { selectScores } from '../judge/outputs.js';
import { fitCalibration, type CalibrationMethod } from './calibration.js';
import { fitRule, reachFor, type RuleOptions } from './fit-rule.js';
import { blankScores, type HeldOut } from './held-out.js';
import type { Answers } from './inner-folds.js';

export interface Decision {
  readonly calibration?: Omit<CalibratedData, 'kind' | 'model'>;
  readonly rule?: Rule;
  readonly warnings: readonly string[];
}

const testedRows = ({ folds }: HeldOut) => Int32Array.from(folds.flatMap((fold) => Array.from(fold)));

export function decideInterval(held: HeldOut, data: Rows, { counts }: Answers, coverage: number): Decision {
  const rows = testedRows(held);
  const y = toTargets(data);
  const misses = Float64Array.from(rows, (i) => Math.abs(y[i] - held.scores.values[i]));
  return {
    rule: { coverage: { share: coverage, cut: reachFor(coverage, misses, gather(counts, rows)) } },
    warnings: [],
  };
}

export function decideClass(
  whole: { data: Tagged; plugins: readonly Plugin[] },
  held: HeldOut,
  answers: Answers,
  options: {
    method?: CalibrationMethod;
    keepsLabels: boolean;
    positive: Label | null;
    rule: RuleOptions;
    seed: number;
  },
): Decision {
  const { method, keepsLabels, positive, seed } = options;
  const everyRow = Object.keys(options.rule).length > 0;
  const fitted = method && fitCalibration(held, answers, { method, everyRow, seed });
  const anchored = !!options.rule.abstain && !keepsLabels && answers.classes.length > 2;
  const calibration = fitted && {
    ...fitted.curves,
    ...(anchored && { anchored }),
    ...(keepsLabels && { keepsLabels }),
  };
  if (!everyRow) return { calibration, warnings: fitted!.warnings };

  const kinds = kindsWith(whole.plugins);
  const head = kinds.head(whole.data) as ClassHead;
  const groundsFor = (own: ClassHead, raw: Scores, logs?: Scores): Grounds => {
    const probabilities = logs ? toProbabilities(logs) : kinds.probabilities(whole.data, raw);
    if (!logs || keepsLabels) return { scores: classScores(own, raw), probabilities };
    const scores = anchored ? anchor(logs, own, raw) : logs;
    return { scores: classScores({ ...own, kind: 'one-vs-rest' }, scores), probabilities };
  };
  const rows = testedRows(held);
  const sample = {
    grounds: groundsFor(held.head as ClassHead, selectScores(held.scores, rows), fitted?.scores),
    codes: gather(answers.codes, rows),
    counts: gather(answers.counts, rows),
    blank: Uint8Array.from(rows, (i) => held.blank[i]),
  };
  const blank = blankScores(whole);
  const ofBlank = blank && groundsFor(head, blank, fitted && calibratedScores(fitted.curves, head, blank));
  const { rule, warnings } = fitRule(sample, options.rule, { positive, ofBlank });
  return { calibration, rule, warnings: [...(fitted?.warnings ?? []), ...warnings] };
}

export function withDecision(model: Tagged, { calibration, rule }: Decision): ModelData {
  const inner = calibration ? { kind: 'calibrated', ...calibration, model } : model;
  return (rule ? { kind: 'svmlab.rule', ...rule, model: inner } : inner) as ModelData;
}

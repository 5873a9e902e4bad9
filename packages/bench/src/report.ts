/** The results as Markdown tables. */
import type { Case, Goal, Measure, OurRunner, Runner } from './case.js';
import { suite } from './cases.js';
import { cellsOf, measureOf, outcomeOf, verdictOn } from './judge.js';
import { count, table } from './present.js';
import { cold, entryFor, typical, type Entry } from './results.js';

const figure = (value?: number, unit = '') => (value === undefined ? '' : count(value) + unit);

const units: Record<Measure, string> = {
  time: ' s',
  warm: ' s',
  predict: ' s',
  memory: ' MB',
  rate: ' MB/s',
};

/** Nothing, if it has no rows. */
const titled = (title: string, head: string[], rows: string[][]) =>
  rows.length > 0 ? [`## ${title}\n\n${table(head, rows)}`] : [];

/** The counted work of our first run, and where the cores' time went. */
function breakdown({ kernelValues, steps, engineShare, scriptShare }: Entry): string[] {
  if (engineShare === undefined || scriptShare === undefined) return ['', '', ''];
  const shares = [engineShare, scriptShare, Math.max(0, 1 - engineShare - scriptShare)];
  return [
    kernelValues ? count(kernelValues, 1e6) : '',
    figure(steps),
    shares.map((share) => Math.round(100 * share)).join(' / '),
  ];
}

function goalRows(entries: readonly Entry[], all: readonly Case[], item: Case, goal: Goal): string[][] {
  const outcome = outcomeOf(entries, all, item, goal);
  if (!outcome) return [];
  const { ours, rival, ratio, met } = outcome;
  const isCommand = item.job.kind === 'command';
  const warm =
    goal.measure === 'time' && !isCommand && outcomeOf(entries, all, item, { ...goal, measure: 'warm' });
  const unit = units[goal.measure];
  const more = rival?.cutOff ? '> ' : '';
  const times = (value?: number) =>
    isCommand && value! < 1 ? `1/${figure(1 / value!)}` : figure(value, '×');
  const bound = goal.least ?? goal.most;
  const sign = goal.least === undefined ? '≤' : '≥';
  return [
    [
      item.name,
      goal.measure === 'time' ? goal.runner : `${goal.runner}, ${goal.measure}`,
      figure(ours, unit),
      rival ? `${rival.name}: ${more}${figure(rival.value, unit)}` : goal.against ? 'not measured' : '',
      more + times(ratio),
      bound === undefined ? '' : `${sign} ${goal.against ? times(bound) : figure(bound, unit)}`,
      met === undefined ? '' : met ? 'yes' : 'NO',
      warm ? more + times(warm.ratio) : '',
      ...breakdown(entryFor(entries, item, goal.runner)!),
    ],
  ];
}

/** A table of C against γ. */
function sweepTable(entries: readonly Entry[], item: Case): string[] {
  const cells = cellsOf(entries, item, 'native');
  if (item.job.kind !== 'sweep' || cells.length === 0) return [];
  const { problems } = item.job;
  const limit = item.limitSeconds;
  const texts = cells.map(({ seconds, peerSeconds, fault }) => {
    if (seconds === Infinity)
      return `> ${limit} s (peer ${peerSeconds! < limit ? figure(peerSeconds, ' s') : 'too'})`;
    const ratio =
      peerSeconds &&
      `${peerSeconds > limit ? '> ' : ''}${figure(Math.min(peerSeconds, limit) / seconds, '×')}`;
    return `${figure(seconds, ' s')}${ratio ? ` (${ratio})` : ''}${fault ? ' FAILED' : ''}`;
  });
  const costs = [...new Set(problems.map(({ C }) => C))];
  const width = problems.length / costs.length;
  const gammas = problems.slice(0, width).map(({ kernel }) => `γ = ${Reflect.get(kernel, 'gamma')}`);
  const rows = costs.map((C, r) =>
    gammas.map((_, c) => texts[r * width + c] ?? '').toSpliced(0, 0, String(C)),
  );
  return titled(`${item.name}: our time, and the fastest peer's over it`, ['C', ...gammas], rows);
}

/** Below this a peer is quick enough for anyone, and the case is not counted as the worst. */
const FELT_SECONDS = 0.3;

/** Over the suite's first fits. A wrong answer has no ratio. */
function summaryRow(entries: readonly Entry[], chosen: readonly Case[], name: string): string[][] {
  const races = chosen.flatMap((item) => {
    const goal = item.goals.find(({ runner, measure }) => runner === name && measure === 'time');
    const runner = item.runners.find((each): each is OurRunner => each.name === name);
    if (!goal || !runner || !suite.some((each) => each.name === item.name)) return [];
    const { rival, ratio } = outcomeOf(entries, chosen, item, goal) ?? {};
    return [{ name: item.name, rival, ratio: ratio!, passed: verdictOn(entries, item, runner).passed }];
  });
  const ranked = races.filter(({ rival, passed }) => rival && passed).sort((a, b) => a.ratio - b.ratio);
  if (ranked.length === 0) return [];
  const show = (race?: (typeof races)[number]) => (race ? `${figure(race.ratio, '×')} (${race.name})` : '');
  const mean = Math.exp(ranked.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / ranked.length);
  return [
    [
      name,
      show(ranked.find(({ rival }) => rival!.value > FELT_SECONDS)),
      `${figure(mean, '×')} (${ranked.length} cases)`,
      show(ranked.at(-1)),
      races.flatMap((race) => (race.passed ? [] : race.name)).join(', ') || 'none',
    ],
  ];
}

function runRows(entries: readonly Entry[], item: Case, runner: Runner): string[][] {
  const entry = entryFor(entries, item, runner.name);
  if (!entry || (item.job.kind === 'sweep' && !entry.error)) return [];
  const { seconds = [], cutOffSeconds, detail } = entry;
  return [
    [
      item.name,
      detail && detail !== runner.name ? `${runner.name} (${detail})` : runner.name,
      cutOffSeconds === undefined ? figure(cold(entry)) : `> ${figure(cutOffSeconds)}`,
      seconds.length > 1 ? `${figure(typical(seconds))} (${seconds.length - 1})` : '',
      figure(typical(entry.predictSeconds)),
      figure(measureOf(entry, 'memory')),
      entry.accuracy?.toFixed(3) ?? '',
      entry.objective?.toPrecision(9) ?? '',
      runner.side === 'ours' ? verdictOn(entries, item, runner).text : (entry.error ?? ''),
    ],
  ];
}

function engineTable(
  entries: readonly Entry[],
  all: readonly Case[],
  chosen: readonly Case[],
  givenPeak?: number,
) {
  const probe = all.find(({ job }) => job.kind === 'peak');
  const peak = givenPeak ?? measureOf(probe && entryFor(entries, probe, 'sgemm'), 'rate');
  const rows = chosen.flatMap((item) =>
    item.runners.flatMap((runner) => {
      const entry = entryFor(entries, item, runner.name);
      const rate = measureOf(entry, 'rate');
      if (item.job.kind !== 'product' || !rate) return [];
      // Only the dot product counts as arithmetic: the exponential and the sum come on top of it.
      const gigaflops = (2 * item.job.features * rate) / 1000;
      const share = figure(peak && (100 * gigaflops) / peak, '%');
      return [
        [
          String(item.job.features),
          `${runner.name} (${entry?.detail})`,
          figure(rate),
          figure(gigaflops),
          share,
        ],
      ];
    }),
  );
  const basis = peak ? `${figure(peak)} GFLOP/s (${givenPeak ? 'given' : 'sgemm'})` : 'peak (give --peak)';
  return titled(
    'Engines, on one core',
    ['Features', 'Engine', 'M kernel values/s', 'GFLOP/s', `Share of ${basis}`],
    rows,
  );
}

export function report(
  entries: readonly Entry[],
  all: readonly Case[],
  chosen: readonly Case[],
  peak?: number,
): string {
  const shown = chosen.flatMap((item) =>
    item.runners.flatMap(({ name }) => entryFor(entries, item, name) ?? []),
  );
  const distinct = (values: string[]) => [...new Set(values)].join('; ') || 'none';
  const versions = shown.flatMap(({ runner, version }) => (version ? `${runner} (${version})` : []));
  return [
    `Machine: ${distinct(shown.map(({ machine }) => machine))}.`,
    `Peers: ${distinct(versions)}.`,
    ...titled(
      'Runs',
      [
        'Case',
        'Runner',
        'First s',
        'Warm s (runs)',
        'Predict s',
        'Peak MB',
        'Accuracy %',
        'Objective',
        'Check',
      ],
      chosen.flatMap((item) => item.runners.flatMap((runner) => runRows(entries, item, runner))),
    ),
    ...engineTable(entries, all, chosen, peak),
    ...chosen.flatMap((item) => sweepTable(entries, item)),
    ...titled(
      'Targets',
      [
        'Case',
        'Runner',
        'Ours',
        'Against',
        'Ratio',
        'Target',
        'Met',
        'Warm',
        'M kernel values',
        'Steps',
        'Engine / TS / wait %',
      ],
      chosen.flatMap((item) => item.goals.flatMap((goal) => goalRows(entries, all, item, goal))),
    ),
    ...titled(
      'First fits beside the fastest peer',
      ['Engine', `Worst, of peers over ${FELT_SECONDS} s`, 'Geometric mean', 'Best', 'Failed'],
      ['native', 'wasm'].flatMap((name) => summaryRow(entries, chosen, name)),
    ),
  ].join('\n\n');
}

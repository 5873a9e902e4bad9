/** Compiled, and never run. Each line states a type, or a mistake that the compiler must find. */
import { deserialize as open } from '@svmlab/model/predict';
import * as svmlab from 'svmlab';
import {
  block,
  calibrate,
  crossValidate,
  dcsvm,
  dualCd,
  evaluate,
  load,
  pegasos,
  pipeline,
  read,
  sample,
  sine,
  split,
  train,
  tune,
} from 'svmlab';
import type { Label, Model, TrainedModel, TrainOptions } from 'svmlab';
import { expectTypeOf } from 'vitest';

interface Ticket {
  message: string;
  team: 'billing' | 'cards';
  topic: string | null;
  hours: number;
  urgent: boolean;
  tags: string[];
  first: boolean;
}
declare const tickets: Ticket[];
declare const x: number[][];
declare const column: string;
declare const settings: TrainOptions;
declare const parsed: Record<string, string>[];
declare function one<Answer>(model: { predict(x: number[][]): Answer[] } | undefined): Answer;
const file = await read('table.csv');

// The label's type, from rows.
expectTypeOf(one(await train(tickets, { target: 'team' }))).toEqualTypeOf<'billing' | 'cards'>();
expectTypeOf(one(await train(tickets, { target: 'topic' }))).toEqualTypeOf<string>();
expectTypeOf(one(await train(tickets, { target: 'hours' }))).toEqualTypeOf<number>();
expectTypeOf(one(await calibrate(tickets, { target: 'urgent' }))).toEqualTypeOf<boolean>();
expectTypeOf(
  one((await tune(tickets, { target: 'hours', grid: { C: [1, 2] } })).model),
).toEqualTypeOf<number>();
expectTypeOf(one(await train(split(tickets, { target: 'team' })[0]))).toEqualTypeOf<'billing' | 'cards'>();
expectTypeOf(one(await train(sample(tickets, { target: 'hours', rows: 9 })))).toEqualTypeOf<number>();

// From y, and from the options.
expectTypeOf(one(await train({ x, y: [1.5, 2.5] as const }))).toEqualTypeOf<number>();
expectTypeOf(one(await train({ x, y: ['a', 'b'] }))).toEqualTypeOf<string>();
expectTypeOf(one(await train(split(sine())[0]))).toEqualTypeOf<number>();
expectTypeOf(
  one(await train(file, { task: 'svr', onProgress: ({ phase }) => phase })),
).toEqualTypeOf<number>();
expectTypeOf(one(await train({ x }, { task: 'one-class' }))).toEqualTypeOf<number>();
const careful = await train(tickets, { target: 'topic', abstain: 0.1 });
expectTypeOf(one(careful)).toEqualTypeOf<string | null>();
expectTypeOf(careful.answers(x)[0].prediction).toEqualTypeOf<string | null>();
expectTypeOf(await careful.predictBatch(x)).toEqualTypeOf<(string | null)[]>();
const tagger = await train(tickets, { target: 'tags' });
expectTypeOf(one(tagger)).toEqualTypeOf<string[]>();
expectTypeOf(one(await train(tickets, { targets: ['urgent..first'] }))).toEqualTypeOf<string[]>();
const [tagged] = split(await read('yeast.arff', { targets: ['a', 'b'] }));
expectTypeOf(one(await train(sample(tagged, { rows: 9 })))).toEqualTypeOf<string[]>();

// Rows of an interface are rows, and the classes that were asked for are there.
expectTypeOf(careful.predict(tickets)).toEqualTypeOf<(string | null)[]>();
expectTypeOf(svmlab.inputWarnings(careful, tickets)).toEqualTypeOf<string[]>();
expectTypeOf(careful.answers(tickets, { top: 3 })[0].top[0].label).toEqualTypeOf<string>();
expectTypeOf((await tagger.answersBatch(tickets, { top: 3 }))[0].top[0].label).toEqualTypeOf<string>();
expectTypeOf(
  open<'a' | null>(new Uint8Array()).answers(tickets, { top: 1 })[0].top[0].label,
).toEqualTypeOf<'a'>();
// @ts-expect-error: no class was asked for
careful.answers(tickets)[0].top.at(0);
// @ts-expect-error: a text is no row
careful.predict(['hello']);

// From a learner.
expectTypeOf(one(await block({ task: 'svr' }).fit(sine()))).toEqualTypeOf<number>();
expectTypeOf(one(await dcsvm().fit({ x, y: [true, false] }))).toEqualTypeOf<boolean>();
expectTypeOf(one(await pegasos().fit({ x, y: [column] }))).toEqualTypeOf<string>();
expectTypeOf(one(await pipeline(dualCd()).fit(sine()))).toEqualTypeOf<number>();
expectTypeOf(one(await svmlab.multilabel(block()).fit(tagged))).toEqualTypeOf<Label[]>();
expectTypeOf(one(await svmlab.decided(block(), { abstain: 0.1 }).fit(sine()))).toEqualTypeOf<number | null>();
expectTypeOf(one(await block().fit(file))).toEqualTypeOf<Label>();

// A file's is as the caller says.
expectTypeOf(one(await train(await read<number>('houses.csv')))).toEqualTypeOf<number>();
expectTypeOf(one(await load<number>('model'))).toEqualTypeOf<number>();
expectTypeOf(one(open<string | null>(new Uint8Array()))).toEqualTypeOf<string | null>();

// Where nothing is known, it is a Label.
expectTypeOf(one(await load('model'))).toEqualTypeOf<Label>();
expectTypeOf(await train(await read('table.csv'))).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(file, settings)).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(tickets, settings)).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(tickets, { target: column })).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(parsed, { target: 'price' })).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(JSON.parse(column), { target: 'price' })).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train([] as object[], { target: 'price' })).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(await svmlab.readBatches('data.libsvm'))).toEqualTypeOf<TrainedModel>();
expectTypeOf(await train(tickets, { target: 'hours' })).toExtend<Model>();

// Whatever takes a model takes any of them.
for (const model of [careful, tagger]) {
  await evaluate(model, tickets, { target: 'team' });
  await evaluate(model, tagged);
  await svmlab.explain(model, tickets);
  await svmlab.mistakes(model, tickets);
  await svmlab.inspect(model);
  await svmlab.inspect(tagged);
  await svmlab.save(model, 'model', { like: tagged });
  await svmlab.exportModel(model, 'model.onnx');
  await svmlab.plotBoundary(model, tickets);
  await svmlab.plotReliability(model, tickets);
  await read('new.csv', { like: model });
  svmlab.serialize(model);
  svmlab.keptFeatures(model);
  svmlab.makeFolds(tagged);
}

// @ts-expect-error: no such key
await train(tickets, { target: 'typo' });
// @ts-expect-error: no such key
await train(tickets, { target: 'team', text: ['mesage'] });
// @ts-expect-error: no such key
await train(tickets, { targets: ['urgent', 'typo'] });
// @ts-expect-error: no such key
await tune(tickets, { target: 'typo' });
// @ts-expect-error: no such key
await crossValidate(tickets, { target: 'typo' });
// @ts-expect-error: no such key
await evaluate(careful, tickets, { target: 'typo' });
// @ts-expect-error: no such key
split(tickets, { target: 'typo' });
// @ts-expect-error: no such option
await train(tickets, { target: 'team', gama: 1 });
// @ts-expect-error: no such task
await train(tickets, { task: 'regression' });

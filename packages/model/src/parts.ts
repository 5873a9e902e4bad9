/** The one walk through a model's layers. Whatever looks inside a model reads the part that it needs from here. */
import type { CalibratedData } from './kinds/calibrated.js';
import type { ExpansionData } from './kinds/expansion.js';
import type { LinearData } from './kinds/linear.js';
import type { MappedData } from './kinds/mapped.js';
import type { PipelineData } from './kinds/pipeline.js';
import type { RoutedData } from './kinds/routed.js';
import type { RuleData } from './kinds/rule.js';
import type { Encoding } from './steps/encoding.js';

/** The shapes that a model can have without plugins. */
export type ModelData =
  LinearData | ExpansionData | RoutedData | MappedData | PipelineData | CalibratedData | RuleData;

export interface ModelParts {
  /** The pipeline that the rows go through first. */
  readonly pipeline?: PipelineData;
  /** What is done to the rows first: that pipeline's work, or the bounds of a kernel model that has none. */
  readonly encoding?: Encoding;
  readonly map?: MappedData['map'];
  /** The innermost model: `linear`, `expansion`, `routed`, or a kind of a user's. */
  readonly scorer: ModelData;
  /** The scorer if it is an expansion, or its experts. */
  readonly expansions: readonly ExpansionData[];
  /** How many features the scorer takes, or its map if it has one. Absent for a kind of a user's. */
  readonly features?: number;
  readonly calibration?: CalibratedData;
  /** Its threshold, abstention and coverage. */
  readonly rule?: RuleData;
  /** Whether these parts are the whole model. They are not if it has two of one kind, or a pipeline behind a map. */
  readonly whole: boolean;
}

const WRAPPERS = ['pipeline', 'calibrated', 'mapped', 'svmlab.rule'];

/** Whether a layer hands its rows on as they are, and works only on the scores that come back. */
export const decides = (layer: ModelData): layer is CalibratedData | RuleData =>
  layer.kind === 'calibrated' || layer.kind === 'svmlab.rule';

/** The model's data and all that it wraps, from the outside in. */
export function layersOf(data: unknown): ModelData[] {
  const layer = Object(data) as ModelData;
  return WRAPPERS.includes(layer.kind) ? [layer, ...layersOf((layer as MappedData).model)] : [layer];
}

export function partsOf(model: object): ModelParts {
  const layers = layersOf((model as { data?: unknown } | undefined)?.data);
  const first = layers.find((layer) => !decides(layer))!;
  const scorer = layers.at(-1)!;
  const pipeline = first.kind === 'pipeline' ? first : undefined;
  const map = layers.find((layer) => layer.kind === 'mapped')?.map;
  const calibration = layers.find((layer) => layer.kind === 'calibrated');
  const rule = layers.find((layer) => layer.kind === 'svmlab.rule');
  const expansions = scorer.kind === 'routed' ? scorer.experts : scorer.kind === 'expansion' ? [scorer] : [];
  const own = scorer.kind === 'linear' ? scorer.features : expansions[0]?.vectors.columns;
  const features = map ? ('vectors' in map ? map.vectors : map).columns : own;
  const bounds = first.kind === 'expansion' ? first.bounds : undefined;
  return {
    pipeline,
    encoding: pipeline ?? (bounds && { features: own, bounds }),
    map,
    scorer,
    expansions,
    features,
    calibration,
    rule,
    whole: layers.length === [pipeline, map, calibration, rule, scorer].filter(Boolean).length,
  };
}

/** The pipeline that a model's rows go through first, if there is one. */
export const pipelineOf = (model: object) => partsOf(model).pipeline;

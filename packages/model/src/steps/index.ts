/** The entry for preprocessing steps. A built-in one is a file in this folder, exported and listed here. */
import { boundsStep } from './bounds.js';
import { scalingStep } from './scaling.js';
import type { StepKind } from './step.js';
import { tailsStep } from './tails.js';
import { weightsStep } from './weights.js';

export type { Step, StepGraph, StepKind } from './step.js';

/** The steps that a model file may name without a plugin. */
export const builtInSteps: readonly StepKind[] = [boundsStep, scalingStep, tailsStep, weightsStep];

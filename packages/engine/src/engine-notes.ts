/** What became of a job's work on the GPU. Every thread of the job sets bits in one word, which the report reads. */
import type { JobSettings } from '@svmlab/core';
import { lossWarnings } from '#platform';
import type { Engine } from './contract.js';

const bits = {
  asked: 1,
  ran: 2,
  float64: 4,
  lost: 8,
  memory: 16,
  refused: 32,
  'too-wide': 64,
  'no-shader': 128,
} as const;
type Note = keyof typeof bits;

export function note({ engineNotes }: JobSettings, what: Note): void {
  if (engineNotes) Atomics.or(engineNotes, 0, bits[what]);
}

export const noted = ({ engineNotes }: JobSettings, what: Note): boolean =>
  !!engineNotes && (Atomics.load(engineNotes, 0) & bits[what]) !== 0;

/** The engine that did a job's work, and why, if that is not the one that was asked for. Call it when the work is done. */
export function reportEngine(engine: Engine, job: JobSettings): { engine: string; warnings: string[] } {
  if (!engine.host) return { engine: engine.name, warnings: lossWarnings(engine.name, job) };
  const host = engine.host.name;
  const tookOver = `The ${host} engine took over, and no progress was lost.`;
  const reasons: [Note, string][] = [
    ['lost', `The GPU was lost. ${tookOver} If this happens again, check its driver.`],
    ['memory', `The GPU ran out of memory. ${tookOver} Fewer threads or rows need less of it.`],
    ['refused', `The GPU's driver refused a command. ${tookOver} A newer driver may help.`],
    ['too-wide', `The rows use too many columns for the GPU's buffers, so the ${host} engine took them.`],
    ['no-shader', `The GPU has no shader for this kernel, so the ${host} engine computed it.`],
    [
      'float64',
      `The problem needed float64, which WebGPU lacks, so the ${host} engine did that part. Scale the columns, lower C or loosen the tolerance.`,
    ],
  ];
  const warnings = reasons.filter(([what]) => noted(job, what)).map(([, text]) => text);
  // With no notes at all, the work was done on other machines.
  if (noted(job, 'asked') && !noted(job, 'ran')) {
    const idle = `There was no work for the GPU, so the ${host} engine did it all. The GPU takes float32 products of the built-in kernels.`;
    return { engine: host, warnings: warnings.length > 0 ? warnings : [idle] };
  }
  const name = warnings.length > 0 ? `${engine.name}+${host}` : engine.name;
  if (engine.software)
    warnings.push(
      `WebGPU found only a software adapter (${engine.instructionSet}), which is far slower than the CPU engines. Use the engine "auto".`,
    );
  return { engine: name, warnings };
}

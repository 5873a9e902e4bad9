import { describe, expect, it } from 'vitest';
import { routineNumber } from '../dist/arguments.js';
import { nativeBackends, wasmBackend } from '../dist/backends.js';
import { engineOn } from '../dist/engines.js';
import { firstSound, PORTABLE_ANSWERS, trialAnswers } from '../dist/trial.js';

const wasm = await wasmBackend();
const natives = await nativeBackends().catch(() => []);

/** WebAssembly under another name, with each call of a routine passed through `change`. */
const untried = (instructionSet, change = (call, ...args) => call(...args)) => ({
  ...wasm,
  instructionSet,
  createArena(bytes) {
    const arena = wasm.createArena(bytes);
    return { ...arena, call: (...args) => change(arena.call, ...args) };
  },
});

describe('the trial of an instruction set', () => {
  it("has WebAssembly's answers on record", async () => {
    const { float32, float64 } = await trialAnswers(wasm, engineOn(wasm));
    const near = (answers, digits) => answers.map((answer) => expect.closeTo(answer, digits));
    expect(PORTABLE_ANSWERS).toEqual([...near(float64, 10), ...near(float32.slice(float64.length), 5)]);
  });

  it.each([wasm, ...natives])('passes $instructionSet', async (backend) => {
    const renamed = { ...backend, instructionSet: `untried ${backend.instructionSet}` };
    expect(await firstSound([renamed], engineOn)).toBe(renamed);
  });

  it.each([
    ['solvePairs', false],
    ...['sweep', 'descend', 'linear'].flatMap((name) => [false, true].map((wide) => [name, wide])),
  ])('passes over one whose %s does nothing (float64: %s)', async (name, wide) => {
    const broken = untried(`broken ${name} ${wide}`, (call, routine, ...rest) => {
      if (routine !== routineNumber(name, wide)) call(routine, ...rest);
    });
    const sound = untried('sound');
    expect(await firstSound([broken, sound], engineOn)).toBe(sound);
    await expect(firstSound([broken], engineOn)).rejects.toThrow(/broken .* failed their check/);
  });

  it.each(['avx2', 'avx512'])('is held once for a new set, and never for %s', async (name) => {
    let calls = 0;
    const failing = () => {
      calls++;
      throw new Error('illegal');
    };
    const backends = [untried(`newer than ${name}`, failing), untried(name, failing)];
    for (let k = 0; k < 2; k++) expect(await firstSound(backends, engineOn)).toBe(backends[1]);
    expect(calls).toBe(1);
  });
});

/** The instruction set that has passed the trial of `../trial.ts` on any thread, so that the others need not hold it. */
const MOST_LETTERS = 32;

let letters: Uint8Array | undefined;

/** The bytes that the threads share. A pool thread first gives those that it was started with. */
export function passedTrial(given?: Uint8Array): Uint8Array {
  return (letters =
    given ?? letters ?? new Uint8Array(new (globalThis.SharedArrayBuffer ?? ArrayBuffer)(MOST_LETTERS)));
}

const spell = (name: string) => passedTrial().map((_, k) => name.charCodeAt(k));

export const hasPassed = (name: string): boolean => spell(name).every((letter, k) => letter === letters![k]);

export const notePassed = (name: string): void => passedTrial().set(spell(name));

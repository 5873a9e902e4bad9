import { expect } from 'vitest';

/** For `toThrow`: a SvmlabError with this code, and a message that matches. */
export const refusal = (code, message = /./) =>
  expect.objectContaining({ name: 'SvmlabError', code, message: expect.stringMatching(message) });

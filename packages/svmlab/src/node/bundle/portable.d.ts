/** `bundle.js` writes this module: the program of the threads as text, which goes wherever a bundler takes svmlab. */
import type { PortableProgram } from '@svmlab/engine/node-threads';

export const program: PortableProgram;

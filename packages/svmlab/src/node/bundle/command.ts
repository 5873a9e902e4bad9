/** The command line, from the bundle. */
import { openBundle, root } from './open.js';
import { bundledProgram } from './place.js';

/** These load users' code or an optional package, which must meet the packages themselves. */
const needsModules = (words: readonly string[]) =>
  ['lab', 'worker'].includes(words[0]) || words.some((word) => /^--cluster|webgpu$/.test(word));

/** Says whether it could. */
export function start(words: readonly string[]): boolean {
  if (needsModules(words) || !bundledProgram(root, 'command')) return false;
  const { command, save } = openBundle('command');
  // A command that is refused has run too little to be worth keeping.
  process.on('exit', (code) => code === 0 && save());
  void command().then(({ main }) => main(words));
  return true;
}

/** Where the bundle is that `bundle.js` builds, and whether it can stand in for the modules. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changed = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

/** In a checkout, a package may have been compiled again on its own. */
function isStale(root: string, built: number): boolean {
  if (!existsSync(join(root, 'src'))) return false;
  // The native engine is built again at every build, and the bundle loads its binary as it finds it.
  const packages = readdirSync(join(root, '..'), { withFileTypes: true }).filter(
    (entry) =>
      entry.isDirectory() &&
      entry.name !== 'engine-native' &&
      existsSync(join(root, '..', entry.name, 'src', 'index.ts')),
  );
  const outputs = [...packages.map(({ name }) => `${name}/dist/index.js`), 'engine/dist/wasm-modules.js'];
  return outputs.some((output) => changed(join(root, '..', output))! > built);
}

/** One of the bundle's programs, given the folder of the svmlab package. */
export function bundledProgram(root: string, name: 'command' | 'thread'): string | undefined {
  const file = join(root, 'dist', 'bundle', `${name}.cjs`);
  const built = changed(file);
  // The bundle loads its other dependencies with require(), and some of them are ES modules.
  return built !== undefined && process.features.require_module && !isStale(root, built) ? file : undefined;
}

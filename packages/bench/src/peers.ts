/** Finds the peers that are installed already. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PeerName } from './case.js';

export interface Peers {
  /** What each peer that was found is a part of. */
  readonly versions: Partial<Record<PeerName, string>>;
  /** The command that starts the peers' script, if a Python has scikit-learn. */
  readonly python?: readonly string[];
  readonly programs: Partial<Record<PeerName, string>>;
}

const script = fileURLToPath(new URL('../python/peer.py', import.meta.url));

/** Looks in `folder`, and then along the PATH. */
export function findPeers(folder?: string): Peers {
  const folders = [folder ?? [], (process.env.PATH ?? '').split(delimiter)].flat();
  const find = (...names: string[]) =>
    folders.flatMap((place) => names.map((name) => join(place, name))).find((path) => existsSync(path));
  const python = find('python', 'python3');
  const probe = python ? spawnSync(python, [script, 'versions', '{}'], { encoding: 'utf8' }) : undefined;
  const programs = { 'svm-train': find('svm-train'), 'liblinear-train': find('liblinear-train') };
  const { version } = createRequire(import.meta.url)('libsvm-js/package.json') as { version: string };
  return {
    programs,
    python: probe?.status === 0 ? [python!, script] : undefined,
    versions: {
      ...(probe?.status === 0 && (JSON.parse(probe.stdout) as Peers['versions'])),
      'svm-train': programs['svm-train'] && "LIBSVM's command",
      'liblinear-train': programs['liblinear-train'] && "LIBLINEAR's command",
      'empty-node': process.version,
      'libsvm-js': `${version}, WebAssembly`,
    },
  };
}

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runCommand } from '../command.js';
import { findPeers } from '../peers.js';
import { count, percent, section, table } from '../present.js';

const SETS = ['banking77', 'sms', 'emoji'];
const SMS_TRAINING_ROWS = 4000;

const usage = `Usage: node packages/bench/dist/text/main.js DATA [options]

Goes from a file of text to a saved model, beside scikit-learn's TF-IDF of words and characters with LinearSVC.

  --only LIST      some of: ${SETS.join(',')} (default: the first two; emoji is tuned, and takes longer)
  --peers FOLDER   holds a python with scikit-learn and pandas (default: SVMLAB_PEERS)`;

interface Measured {
  readonly accuracy: number;
  /** From the training file to the model's bytes, in a process that has loaded its library. */
  readonly seconds: number;
  readonly bytes: number;
  /** The median time to predict one sentence. */
  readonly latency: number;
}

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

function measure(program: string, words: readonly string[]): Measured {
  const { status, stdout, stderr, error } = spawnSync(program, words, { encoding: 'utf8' });
  if (status !== 0) throw error ?? new Error(stderr);
  return JSON.parse(stdout);
}

/** The training file, the test file and the target. */
function filesOf(name: string, folder: string, scratch: string): string[] {
  if (name !== 'sms') {
    const paths = ['train', 'test'].map((part) => join(folder, 'text', `${name}.${part}.csv.gz`));
    return [...paths, name === 'emoji' ? 'label' : 'category'];
  }
  const lines = readFileSync(join(folder, 'text/sms.tsv'), 'utf8').split('\n');
  const paths = ['train.tsv', 'test.tsv'].map((file) => join(scratch, file));
  writeFileSync(paths[0], lines.slice(0, SMS_TRAINING_ROWS).join('\n'));
  writeFileSync(paths[1], lines.slice(SMS_TRAINING_ROWS).join('\n'));
  return [...paths, 'column1'];
}

await runCommand(usage, async ({ folder, flags, names }) => {
  const [python] = findPeers(flags.peers ?? process.env.SVMLAB_PEERS).python ?? [];
  if (!python) console.error('No Python with scikit-learn was found, so svmlab runs alone.');
  const scratch = mkdtempSync(join(tmpdir(), 'svmlab-text-'));
  process.on('exit', () => rmSync(scratch, { recursive: true }));
  const lines = (names('only', SETS) ?? SETS.slice(0, 2)).flatMap((name) => {
    const files = filesOf(name, folder, scratch);
    // The peer is given a good C for emoji, and does not pay for a search.
    const [verb, C] = name === 'emoji' ? ['tune', '0.1'] : ['train', '1'];
    const line = (runner: string, { accuracy, seconds, bytes, latency }: Measured) => [
      name,
      runner,
      percent(accuracy),
      count(seconds),
      count(bytes, 1e6),
      count(latency, 1e-3),
    ];
    return [
      line(`svmlab ${verb}`, measure(process.execPath, [beside('once.js'), ...files, verb])),
      ...(python
        ? [line(`scikit-learn, C = ${C}`, measure(python, [beside('../../python/text.py'), ...files, C]))]
        : []),
    ];
  });
  section(
    'Text',
    table(['Data', 'Runner', 'Accuracy %', 'File to model, s', 'Model, MB', 'One sentence, ms'], lines),
  );
});

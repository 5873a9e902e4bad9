import { showValue, SvmlabError } from '@svmlab/core';
import { writeFile } from '@svmlab/data-io';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { toSvg } from 'svmlab';
import { experiments, type Lab } from './experiments.js';

const usage = `Usage: node packages/bench/dist/more-data/main.js DATA_FOLDER [${Object.keys(experiments).join('] [')}] [options]

  --json FILE       keep the results here, and measure only those that it lacks
  --seconds N       begin no new measurement after N seconds, and exit with 3; run again with --json to go on
  --figures FOLDER  write each experiment's figure there, as SVG`;

const PAUSED = Symbol('paused');

function openLab(folder: string, json: string | undefined, seconds: number): Lab {
  const kept: Record<string, unknown> =
    json && existsSync(json) ? JSON.parse(readFileSync(json, 'utf8')) : {};
  let began: number | undefined;
  return {
    folder,
    async piece<Result>(name: string, measure: () => Promise<Result>) {
      if (name in kept) return kept[name] as Result;
      if (began !== undefined && Date.now() - began > 1000 * seconds) throw PAUSED;
      began ??= Date.now();
      console.error(`measuring ${name}`);
      kept[name] = await measure();
      if (json) await writeFile(json, JSON.stringify(kept));
      return kept[name] as Result;
    },
  };
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const options = {
    json: text,
    seconds: text,
    figures: text,
    help: { type: 'boolean', short: 'h' },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) return console.log(usage);
  const refuse = (message: string) => new SvmlabError('invalid-option', `${message}\n\n${usage}`);
  const [folder, ...names] = positionals;
  if (!folder) throw refuse('Give the data folder.');
  const unknown = names.find((name) => !Object.hasOwn(experiments, name));
  if (unknown !== undefined) throw refuse(`There is no experiment ${showValue(unknown)}.`);
  const seconds = Number(values.seconds ?? Infinity);
  if (!(seconds >= 0)) throw refuse(`--seconds is ${showValue(values.seconds)}. Give a number, 0 or more.`);

  const lab = openLab(folder, values.json, seconds);
  for (const name of names.length > 0 ? names : Object.keys(experiments)) {
    const { text, figure } = await experiments[name](lab);
    console.log(`## ${name}\n\n${text}\n`);
    if (figure && values.figures)
      await writeFile(join(values.figures, `work-by-${name}.svg`), await toSvg(figure));
  }
}

try {
  await main();
} catch (error) {
  if (error === PAUSED) console.error('Stopped for --seconds. Run again to go on.');
  else console.error(error instanceof Error && 'code' in error ? error.message : error);
  process.exitCode = error === PAUSED ? 3 : 2;
}

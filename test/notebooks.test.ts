import { runNotebook } from '@svmlab/notebook';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';

const folder = fileURLToPath(new URL('../notebooks', import.meta.url));
const names = readdirSync(folder).filter((name) => name.endsWith('.ipynb'));

/** The kinds of output under each cell. Their figures may differ from one machine to the next. */
const outline = ({ cells }) =>
  cells.map(({ outputs = [] }) => outputs.map((output) => output.name ?? Object.keys(output.data).sort()));

describe.each(names)('%s', (name) => {
  it('runs on the real kernel, and gives the kinds of output that are saved in it', async () => {
    const path = join(folder, name);
    const saved = JSON.parse(readFileSync(path, 'utf8'));
    expect(saved.metadata.kernelspec.name).toBe('svmlab');
    const fresh = outline(await runNotebook(path, { cellTimeLimit: 90 }));
    expect(fresh).toEqual(outline(saved));
    expect(fresh.flat()).toContainEqual(['application/vnd.plotly.v1+json', 'image/svg+xml', 'text/plain']);
    expect(fresh.flat()).not.toContain('stderr');
  });
});

/** Jupyter's notebook format, version 4. Whatever is not named here is kept as it is. */
import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { writeFile } from '@svmlab/data-io/writing';
import { readFile } from 'node:fs/promises';
import * as v from 'valibot';

export type NotebookOutput =
  | { output_type: 'stream'; name: string; text: string }
  | { output_type: 'display_data'; data: Record<string, unknown>; metadata: object }
  | {
      output_type: 'execute_result';
      data: Record<string, unknown>;
      metadata: object;
      execution_count: number;
    };

export interface Notebook {
  cells: {
    cell_type: string;
    source: string | string[];
    execution_count?: number | null;
    outputs?: NotebookOutput[];
  }[];
}

const schema = v.object({
  nbformat: v.literal(4),
  metadata: v.optional(v.object({ kernelspec: v.optional(v.object({ language: v.optional(v.string()) })) })),
  cells: v.array(
    v.object({
      // A cell of any other type would be passed over in silence.
      cell_type: v.picklist(['code', 'markdown', 'raw']),
      source: v.union([v.string(), v.array(v.string())]),
    }),
  ),
});

export async function readNotebook(path: string): Promise<Notebook> {
  const refuse = (problem: string, cause?: unknown) =>
    new SvmlabError(
      'invalid-file',
      `${path} cannot be read as a notebook (${problem}). Give an .ipynb file in format 4.`,
      { cause },
    );
  let notebook: unknown;
  try {
    notebook = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)));
  } catch (cause) {
    throw refuse((cause as Error).message, cause);
  }
  const { success, issues, output } = v.safeParse(schema, notebook, { abortEarly: true });
  if (!success) {
    const [issue] = issues;
    const found =
      issue.input === undefined
        ? 'missing'
        : Array.isArray(issue.input)
          ? 'a wrong list'
          : showValue(issue.input);
    throw refuse(`${v.getDotPath(issue) ?? 'its content'} is ${found}`);
  }
  const { language = 'typescript' } = output.metadata?.kernelspec ?? {};
  if (!/^(type|java)script$/i.test(language))
    throw new SvmlabError(
      'invalid-file',
      `${path} is in ${showValue(language)}. Give a notebook in TypeScript.`,
    );
  return notebook as Notebook;
}

/** Indents by one space, as Jupyter does. A plot's lists of numbers stay on one line each, and not on thousands. */
export async function writeNotebook(path: string, notebook: Notebook): Promise<void> {
  let text;
  try {
    text = JSON.stringify(notebook, null, 1).replace(/\[\n[-+.,\d\senul]+\]/g, (list) =>
      list.replace(/\s/g, ''),
    );
  } catch (cause) {
    throw new SvmlabError(
      'too-large',
      `${path} is too large or too deeply nested to be written. Print less, or clear its metadata.`,
      { cause },
    );
  }
  await writeFile(path, `${text}\n`);
}

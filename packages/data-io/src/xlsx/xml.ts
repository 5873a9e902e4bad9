/** One XML part of a workbook, as a stream of tags. */
import { SvmlabError } from '@svmlab/core';
import { Parser } from 'saxen';
import { aborted, badFile } from '../errors.js';
import type { Input } from '../input.js';

/** In characters. No tag or cell comes near it. */
const LONGEST_STRETCH = 2 ** 20;

type Attribute = (name: string) => string | undefined;

interface Visitor {
  /** Names come without their prefixes. */
  open?(tag: string, attribute: Attribute): void;
  /** `text` is what came since the last tag. */
  close?(tag: string, text: string): void;
  isDone?(): boolean;
}

export const notWorkbook = (path: string, why: string) =>
  badFile(path, `it cannot be read as a workbook (${why}). Save it again as .xlsx, or as CSV.`);

const local = (name: string) => name.slice(name.indexOf(':') + 1);

/** `most` limits the part's unpacked bytes. */
export async function visitPart(
  { path, archive, signal }: Input,
  part: string,
  most: number,
  visitor: Visitor,
): Promise<void> {
  const member = archive?.members.get(part);
  if (!member) throw notWorkbook(path, `it has no ${part}`);
  if (member.size > most)
    throw new SvmlabError(
      'too-large',
      `${path}: its ${part} is over ${most / 2 ** 20} MiB once unpacked. Save the sheet as CSV.`,
    );
  let text = '';
  let stretch = 0;
  const parser = new Parser()
    .on('openTag', (name, getAttributes, decode) => {
      text = '';
      stretch = 0;
      visitor.open?.(local(name), (key) => {
        const all = getAttributes();
        const found =
          all[key] ??
          (key === 'id' ? Object.entries(all).find(([each]) => local(each) === key)?.[1] : undefined);
        return found && decode(found);
      });
    })
    .on('closeTag', (name) => visitor.close?.(local(name), text))
    .on('text', (more, decode) => (text += decode(more)))
    .on('cdata', (more) => (text += more))
    .on('error', ({ message }) => {
      throw notWorkbook(path, `${part}: ${message}`);
    });
  const decoder = new TextDecoder();
  for await (const chunk of member.chunks()) {
    if (signal?.aborted) throw aborted(path);
    if ((stretch += chunk.length) > LONGEST_STRETCH)
      throw notWorkbook(path, `${part} has a cell or tag of over 1 MiB`);
    parser.write(decoder.decode(chunk, { stream: true }));
    if (visitor.isDone?.()) return;
  }
  parser.end();
}

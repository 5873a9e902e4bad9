/** A zip archive's members, each as a stream. Nothing is written to disk. */
import { crc32 } from 'node:zlib';
import { SvmlabError } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { some } from '@svmlab/core/wording';
import yauzl from 'yauzl';
import { badFile } from '../errors.js';
import { damaged } from './packings.js';

const MOST_MEMBERS = 65_535;

export interface Member {
  /** Unpacked. A member that turns out longer is refused there and then. */
  readonly size: number;
  chunks(): AsyncIterable<Buffer>;
}

export interface Archive {
  /** A workbook and NumPy's arrays are zip archives too. */
  readonly holds: 'xlsx' | 'npz' | 'files';
  readonly members: ReadonlyMap<string, Member>;
  close(): void;
}

async function* chunksOf(path: string, zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  if (!entry.canDecodeFileData())
    throw badFile(path, 'it has a password, or is packed by a method other than deflate. Unpack it first.');
  try {
    let checksum = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error('its checksum is wrong');
  } catch (cause) {
    throw damaged(path, 'zip', cause);
  }
}

/** `bytes` are given for what cannot be opened by its path. */
export async function openArchive(path: string, bytes?: Buffer): Promise<Archive> {
  let zip: yauzl.ZipFile | undefined;
  try {
    const options = { autoClose: false };
    const opened = (zip = await (bytes
      ? yauzl.fromBufferPromise(bytes, options)
      : yauzl.openPromise(path, options)));
    if (zip.entryCount > MOST_MEMBERS)
      throw new SvmlabError(
        'too-large',
        `${path}: it has over 65,535 members. Unpack the one that is wanted.`,
      );
    const members = new Map<string, Member>();
    for await (const entry of zip.eachEntry())
      if (!/\/$|(^|\/)(\.(?!\/)|__MACOSX\/)/.test(entry.fileName) || entry.fileName.endsWith('.rels'))
        members.set(entry.fileName, {
          size: entry.uncompressedSize,
          chunks: () => chunksOf(path, opened, entry),
        });
    const arrays = members.size > 0 && [...members.keys()].every((name) => name.endsWith('.npy'));
    const holds = members.has('[Content_Types].xml') ? 'xlsx' : arrays ? 'npz' : 'files';
    return { holds, members, close: () => opened.close() };
  } catch (cause) {
    zip?.close();
    throw damaged(path, 'zip', cause);
  }
}

const ABOUT_THE_DATA =
  /(^|\/)(read_?me|licen[cs]e|copying|citation)[^/]*$|(^|\/)index$|[._-](names|info|md|rst|pdf|docx?|html?|png|jpe?g|py|r|ipynb)(\.txt)?$/i;

/** The member that is asked for, or else the only one that is not a note about the data. */
export function chooseMember(path: string, { members }: Archive, wanted?: string): string {
  if (members.has('mimetype'))
    throw badFile(path, 'it is an OpenDocument file. Save the sheet as .xlsx or CSV.');
  const all = [...members.keys()];
  const data = all.length > 1 ? all.filter((name) => !ABOUT_THE_DATA.test(name)) : all;
  const found = wanted === undefined ? data : all.filter((name) => `/${name}`.endsWith(`/${wanted}`));
  if (found.length === 1) return found[0];
  if (all.length === 0) throw badFile(path, 'the archive is empty. Give one that holds a table.');
  const listed = some((data.length > 0 ? data : all).map(showValue));
  throw badFile(path, `the archive holds ${listed}. Name one with ${named('sheet')}, or unpack it.`);
}

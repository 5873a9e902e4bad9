/** Tells a file's format from its first bytes. Its name only breaks ties. */
import { badFile, noRows } from './errors.js';
import { isIdx } from './idx.js';
import type { Input } from './input.js';
import { modelFormat } from './peers/detect.js';
import type { Format } from './source.js';

const otherFormats: readonly [start: string, remedy: string][] = [
  ['\xd0\xcf\x11\xe0', 'it is an old Excel workbook, or one with a password. Save it as .xlsx or CSV.'],
  ['\x89HDF', 'it is an HDF5 file. Save the data as Parquet or .npy.'],
  ['ARROW1', 'it is an Arrow or Feather file. Save it as Parquet.'],
  ['7z\xbc\xaf', 'it is a 7-Zip archive. Unpack it first.'],
  ...[2, 3, 4, 5].map(
    (protocol) =>
      [
        String.fromCharCode(0x80, protocol),
        'it is a pickle, which can run code and is never opened. Save the data as Parquet, CSV or .npy.',
      ] as [string, string],
  ),
  ['\x28\xb5\x2f\xfd', 'it is compressed with zstd. Unpack it, or use gzip.'],
];

const LABEL_ALONE = /^[-+.\d][-+.\de]*$/i;
const NUMBER_THEN_PAIR = /^[-+]?[.\d]+(e[-+]?\d+)?(,[-+]?\d+)*\s+(qid|-?\d+):/i;
const PAIRS = /^([^\s,;:]+\s+)?\d+:[^\s,;:]+(\s+\d+:|$)/;

export function detectFormat({ path, name, head, archive }: Input): Format {
  if (archive) return archive.holds === 'npz' ? 'npz' : 'xlsx';
  if (head.length === 0) throw noRows(path);
  const start = head.toString('latin1', 0, 10);
  if (start.startsWith('PAR1\x15')) return 'parquet';
  if (isIdx(head)) return 'idx';
  if (start.startsWith('\x93NUMPY')) return 'npy';
  if (head.toString('latin1', 257, 262) === 'ustar' && head[99] === 0)
    throw badFile(path, 'it is a tar archive. Unpack it first.');
  for (const [magic, remedy] of otherFormats) if (start.startsWith(magic)) throw badFile(path, remedy);

  if (modelFormat(head))
    throw badFile(path, 'it is a model, and data is wanted here. Check the order of the files.');

  const extension = /\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? '';
  const lines = head
    .toString()
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !/^[#%]/.test(line));
  if (/^@(relation|attribute)\s/i.test(lines[0] ?? '') || extension === 'arff') return 'arff';
  const first = lines.map((line) => line.split('#')[0].trim()).find((line) => !LABEL_ALONE.test(line));
  const namedTable = extension === 'csv' || extension === 'tsv';
  // Lines that all begin with # may be rows, as of colours.
  if (first === undefined)
    return namedTable || (lines.length === 0 && /^#\w+[,;\t]/.test(head.toString())) ? 'csv' : 'libsvm';
  // A time of day can look like a pair, but seldom on more than one column.
  if (NUMBER_THEN_PAIR.test(first) && !(namedTable && /^\S+\t\d+:\d\d(:\d\d)?(\t[^:]*)?$/.test(first)))
    return 'libsvm';
  if (/^\{.*\}$/.test(lines[0]) && (lines.length > 1 || !/:\s*[[{]/.test(lines[0]))) return 'jsonl';
  if (/^\[\s*(\{|$)/.test(lines[0])) return 'json';
  if (extension === 'jsonl' || extension === 'ndjson') return 'jsonl';
  if (/^(\{\s*("|$)|\[\s*([[{\]]|$))/.test(lines[0]) || extension === 'json') return 'json';
  if (namedTable) return 'csv';
  return PAIRS.test(first) || /^(lib)?svm(light)?$/.test(extension) ? 'libsvm' : 'csv';
}

/** The messages of onnx.proto that a model needs, by their field numbers. */
import { PbfWriter } from 'pbf';

export const elementTypes = { float32: 1, int64: 7, string: 8, bool: 9, float64: 11 } as const;
export type ElementType = keyof typeof elementTypes;

/** IR version 8 and these operator sets are ONNX 1.12's. */
const IR_VERSION = 8;
const OPERATOR_SETS = { '': 17, 'ai.onnx.ml': 2 };

export interface Tensor {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly values: ArrayBufferView | readonly string[];
}

/** An input or output. A size that is text is left to the caller. */
export interface Port {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: readonly (number | string)[];
  readonly about?: string;
}

export type Attribute = number | readonly number[] | { readonly texts: readonly string[] } | GraphProto;

export interface Node {
  /** A runtime shows it when the operator fails. */
  readonly name?: string;
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly output: string;
  readonly attributes: Readonly<Record<string, Attribute>>;
  readonly domain?: keyof typeof OPERATOR_SETS;
}

export interface GraphProto {
  readonly name: string;
  readonly nodes: Node[];
  readonly constants: Tensor[];
  readonly inputs: Port[];
  readonly outputs: Port[];
}

const nest = (out: PbfWriter, field: number, write: () => void) => out.writeMessage(field, write, null);

function writeTensor({ name, type, shape, values }: Tensor, out: PbfWriter): void {
  for (const size of shape) out.writeVarintField(1, size);
  out.writeVarintField(2, elementTypes[type]);
  out.writeStringField(8, name);
  if (!ArrayBuffer.isView(values)) for (const text of values) out.writeStringField(6, text);
  else out.writeBytesField(9, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
}

function writePort({ name, type, shape, about }: Port, out: PbfWriter): void {
  const writeSize = (size: number | string) =>
    typeof size === 'number' ? out.writeVarintField(1, size) : out.writeStringField(2, size);
  out.writeStringField(1, name);
  nest(out, 2, () =>
    nest(out, 1, () => {
      out.writeVarintField(1, elementTypes[type]);
      nest(out, 2, () => shape.forEach((size) => out.writeMessage(1, writeSize, size)));
    }),
  );
  if (about) out.writeStringField(3, about);
}

function writeAttribute([name, value]: [string, Attribute], out: PbfWriter): void {
  const kind = (code: number) => out.writeVarintField(20, code);
  out.writeStringField(1, name);
  if (typeof value === 'number') {
    kind(2);
    out.writeVarintField(3, value);
  } else if ('texts' in value) {
    kind(8);
    for (const text of value.texts) out.writeStringField(9, text);
  } else if ('nodes' in value) {
    kind(5);
    out.writeMessage(6, writeGraph, value);
  } else {
    kind(7);
    for (const each of value) out.writeVarintField(8, each);
  }
}

function writeNode({ name, operator, inputs, output, attributes, domain }: Node, out: PbfWriter): void {
  for (const input of inputs) out.writeStringField(1, input);
  out.writeStringField(2, output);
  if (name) out.writeStringField(3, name);
  out.writeStringField(4, operator);
  for (const attribute of Object.entries(attributes)) out.writeMessage(5, writeAttribute, attribute);
  if (domain) out.writeStringField(7, domain);
}

function writeGraph(graph: GraphProto, out: PbfWriter): void {
  for (const node of graph.nodes) out.writeMessage(1, writeNode, node);
  out.writeStringField(2, graph.name);
  for (const constant of graph.constants) out.writeMessage(5, writeTensor, constant);
  for (const port of graph.inputs) out.writeMessage(11, writePort, port);
  for (const port of graph.outputs) out.writeMessage(12, writePort, port);
}

export function encodeModel(graph: GraphProto, metadata: Readonly<Record<string, string>>): Uint8Array {
  const out = new PbfWriter();
  out.writeVarintField(1, IR_VERSION);
  out.writeStringField(2, 'svmlab');
  out.writeMessage(7, writeGraph, graph);
  for (const [domain, version] of Object.entries(OPERATOR_SETS)) {
    if (domain && !graph.nodes.some((node) => node.domain === domain)) continue;
    nest(out, 8, () => {
      out.writeStringField(1, domain);
      out.writeVarintField(2, version);
    });
  }
  for (const [key, value] of Object.entries(metadata)) {
    nest(out, 14, () => {
      out.writeStringField(1, key);
      out.writeStringField(2, value);
    });
  }
  return out.finish();
}

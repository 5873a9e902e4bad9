/** Builds a graph one operator at a time. A value is known by its name. */
import { SvmlabError } from '@svmlab/core';
import {
  elementTypes,
  type Attribute,
  type ElementType,
  type GraphProto,
  type Node,
  type Port,
  type Tensor,
} from './onnx-proto.js';

export type Precision = 'float32' | 'float64';

/** Protocol buffers stop at 2 GiB, and the writer doubles its room as it goes. */
const MOST_BYTES = 2 ** 30;

export interface Graph {
  readonly proto: GraphProto;
  readonly precision: Precision;
  /** Adds an operator, and gives its result. A number among the inputs is a constant. */
  op(
    operator: string,
    inputs: readonly (string | number)[],
    attributes?: Record<string, Attribute>,
    domain?: Node['domain'],
  ): string;
  constant(type: ElementType, shape: readonly number[], values: Tensor['values']): string;
  /** How many values a tensor has, if the file has room for it. */
  checkRoom(shape: readonly number[]): number;
  /** A constant in the graph's precision. `fill` is called once its size is known to be allowed. */
  reals(shape: readonly number[], fill: ArrayLike<number> | ((values: Float64Array) => void)): string;
  integers(values: readonly number[], shape?: readonly number[]): string;
  /** True becomes 1 and false 0. */
  toReal(truths: string): string;
  sum(value: string, axis: number, keep?: boolean): string;
  unsqueeze(value: string, axis: number): string;
  /** The value, [rows, columns], as it is. If any of it is NaN or infinite, the run fails at an operator named `fault`. */
  finite(value: string, fault: string): string;
  input(port: Port): string;
  output(port: Port, value: string): void;
}

/** Every name that the graph makes up begins with `prefix`. */
export function createGraph(precision: Precision, prefix: string): Graph {
  const proto: GraphProto = { name: 'svmlab', nodes: [], constants: [], inputs: [], outputs: [] };
  const width = precision === 'float32' ? 4 : 8;
  let names = 0;
  let bytes = 0;
  const g: Graph = {
    proto,
    precision,
    op(operator, given, attributes = {}, domain) {
      const inputs = given.map((input) => (typeof input === 'number' ? g.reals([], [input]) : input));
      const output = `${prefix}${operator}_${names++}`;
      proto.nodes.push({ operator, inputs, output, attributes, domain });
      return output;
    },
    constant(type, shape, values) {
      const name = `${prefix}constant_${names++}`;
      proto.constants.push({ name, type, shape, values });
      return name;
    },
    checkRoom(shape) {
      const count = shape.reduce((a, b) => a * b, 1);
      if (bytes + count * width > MOST_BYTES) {
        throw new SvmlabError(
          'too-large',
          `ONNX cannot hold this model: its tensors are dense, and one of ${shape.join(' × ')} takes the file past 1 GiB. Export it to LIBSVM, which is sparse.`,
        );
      }
      return count;
    },
    reals(shape, fill) {
      const count = g.checkRoom(shape);
      bytes += count * width;
      const exact = new Float64Array(count);
      if (typeof fill === 'function') fill(exact);
      else exact.set(fill);
      const values = precision === 'float64' ? exact : Float32Array.from(exact);
      if (values.every(Number.isFinite)) return g.constant(precision, shape, values);
      throw new SvmlabError(
        'unavailable',
        `ONNX cannot hold this model: it has numbers too large for ${precision}. Scale the columns.`,
      );
    },
    integers: (values, shape = [values.length]) =>
      g.constant('int64', shape, BigInt64Array.from(values, BigInt)),
    toReal: (truths) => g.op('Cast', [truths], { to: elementTypes[precision] }),
    sum: (value, axis, keep = false) =>
      g.op('ReduceSum', [value, g.integers([axis])], { keepdims: Number(keep) }),
    unsqueeze: (value, axis) => g.op('Unsqueeze', [value, g.integers([axis])]),
    // ONNX has no assertion, but an index out of range is an error.
    finite(value, fault) {
      const wrong = g.op('IsNaN', [g.sum(g.op('Sub', [value, value]), 1, true)]);
      const inputs = [g.reals([1], [0]), g.op('Cast', [wrong], { to: elementTypes.int64 })];
      const output = `${prefix}zero_${names++}`;
      proto.nodes.push({ name: fault, operator: 'Gather', inputs, output, attributes: {} });
      return g.op('Add', [value, output]);
    },
    input(port) {
      proto.inputs.push(port);
      return port.name;
    },
    output(port, value) {
      proto.nodes.push({ operator: 'Identity', inputs: [value], output: port.name, attributes: {} });
      proto.outputs.push(port);
    },
  };
  return g;
}

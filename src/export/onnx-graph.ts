import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

/** The free dimension of an input or output. */
export const BATCH = 'batch';
export type Dims = readonly (number | typeof BATCH)[];

/** Plain numbers are ONNX integers. Floats are a `Float32Array`, or `{ float }` for one. */
export type Attribute = number | string | readonly number[] | readonly string[] | Float32Array | { float: number };
export type Attributes = Record<string, Attribute>;

/** Old enough for the ONNX Runtime and TensorRT builds of JetPack 5. */
const IR_VERSION = 8n;
const OPSET_VERSIONS = { '': 17n, 'ai.onnx.ml': 3n };
const ML_OPERATORS = new Set(['TreeEnsembleRegressor']);

interface GraphNode {
  operator: string;
  inputs: readonly string[];
  outputs: string[];
  attributes: Attributes;
}

type Initializer = MessageInitShape<typeof TensorProtoSchema> & { name: string };

/**
 * Builds an ONNX file. Values are passed by name, and all inputs and outputs are float32.
 * Whatever no output depends on, an input included, is left out of the file.
 */
export class OnnxGraph {
  private readonly inputs = new Map<string, Dims>();
  private readonly outputs = new Map<string, Dims>();
  private readonly initializers: Initializer[] = [];
  private readonly nodes: GraphNode[] = [];
  private named = 0;

  input(name: string, dims: Dims): string {
    this.inputs.set(name, dims);
    return name;
  }

  output(name: string, value: string, dims: Dims): void {
    this.outputs.set(name, dims);
    this.nodes.push({ operator: 'Identity', inputs: [value], outputs: [name], attributes: {} });
  }

  /** A float32 constant. `dims` of `[]` makes a scalar. */
  floats(values: ArrayLike<number>, dims: readonly number[] = [values.length]): string {
    return this.initializer(DataType.FLOAT, Float32Array.from(values), dims);
  }

  /** An int64 constant, as shapes, axes and indices are. */
  ints(values: readonly number[], dims: readonly number[] = [values.length]): string {
    return this.initializer(DataType.INT64, BigInt64Array.from(values, BigInt), dims);
  }

  /** Adds a node and names its output. An input of '' skips an optional one. */
  node(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.nodeWithOutputs(1, operator, inputs, attributes)[0];
  }

  nodeWithOutputs(count: number, operator: string, inputs: readonly string[], attributes: Attributes = {}): string[] {
    const outputs = Array.from({ length: count }, () => this.freshName());
    this.nodes.push({ operator, inputs, outputs, attributes });
    return outputs;
  }

  toBytes(): Uint8Array {
    const needed = new Set(this.outputs.keys());
    const nodes = this.nodes.toReversed().filter(({ inputs, outputs }) => {
      if (!outputs.some((name) => needed.has(name))) return false;
      for (const name of inputs) needed.add(name);
      return true;
    });
    const domains = new Set(['' as const, ...nodes.map(({ operator }) => domainOf(operator))]);
    const model = create(ModelProtoSchema, {
      irVersion: IR_VERSION,
      producerName: 'rigcast',
      opsetImport: [...domains].map((domain) => ({ domain, version: OPSET_VERSIONS[domain] })),
      graph: {
        name: 'rigcast',
        input: [...this.inputs].filter(([name]) => needed.has(name)).map(valueInfo),
        output: [...this.outputs].map(valueInfo),
        initializer: this.initializers.filter(({ name }) => needed.has(name)),
        node: nodes.reverse().map(({ operator, inputs, outputs, attributes }) => ({
          opType: operator,
          domain: domainOf(operator),
          input: [...inputs],
          output: outputs,
          attribute: Object.entries(attributes).map(([name, value]) => ({ name, ...attributeValue(value) })),
        })),
      },
    });
    return toBinary(ModelProtoSchema, model);
  }

  private freshName(): string {
    return `v${this.named++}`;
  }

  private initializer(dataType: DataType, values: { buffer: ArrayBuffer }, dims: readonly number[]): string {
    const name = this.freshName();
    this.initializers.push({ name, dataType, dims: dims.map(BigInt), rawData: new Uint8Array(values.buffer) });
    return name;
  }
}

function domainOf(operator: string): keyof typeof OPSET_VERSIONS {
  return ML_OPERATORS.has(operator) ? 'ai.onnx.ml' : '';
}

function valueInfo([name, dims]: [string, Dims]): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = dims.map((size) => ({
    value:
      size === BATCH
        ? ({ case: 'dimParam', value: size } as const)
        : ({ case: 'dimValue', value: BigInt(size) } as const),
  }));
  return { name, type: { value: { case: 'tensorType', value: { elemType: DataType.FLOAT, shape: { dim } } } } };
}

function attributeValue(value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === 'string') return { type: AttributeType.STRING, s: Buffer.from(value) };
  if (value instanceof Float32Array) return { type: AttributeType.FLOATS, floats: Array.from(value) };
  if ('float' in value) return { type: AttributeType.FLOAT, f: value.float };
  if (typeof value[0] === 'string') {
    return { type: AttributeType.STRINGS, strings: value.map((text) => Buffer.from(String(text))) };
  }
  return { type: AttributeType.INTS, ints: value.map(BigInt) };
}

import type { Ensemble } from '../learn/trees/ensemble.js';
import { BATCH, OnnxGraph } from './onnx-graph.js';

/** Turns a column of category codes into further columns. A code that is not listed gives zeros. */
export interface CategoryEncoding {
  column: number;
  codes: number[];
  /** With these, one column that holds the code's statistic. Without them, a column of 0 or 1 for each code. */
  statistics?: Float32Array;
}

/** The trees for one target. They see the input's columns, followed by those of each encoding. */
export interface TargetTrees {
  encodings: CategoryEncoding[];
  ensemble: Ensemble;
}

export interface TreeModel {
  summaryWidth: number;
  appliedWidth: number;
  /** One for each horizon, from `summary`. */
  ahead: TargetTrees[];
  /** From `summary` followed by `applied`. */
  expected: TargetTrees;
}

/** An ONNX file with the signature that `ModelRunner` describes. */
export function treesToOnnx(model: TreeModel): Uint8Array {
  const graph = new OnnxGraph();
  const input = (name: string, width: number): string[] => (width > 0 ? [graph.input(name, [BATCH, width])] : []);
  const summary = input('summary', model.summaryWidth);
  const applied = input('applied', model.appliedWidth);
  if (model.ahead.length > 0) {
    const horizons = model.ahead.map((trees) => addTarget(graph, summary[0], trees));
    graph.output('ahead', sideBySide(graph, horizons), [BATCH, horizons.length]);
  }
  graph.output('expected', addTarget(graph, sideBySide(graph, [...summary, ...applied]), model.expected), [BATCH, 1]);
  return graph.toBytes();
}

function sideBySide(graph: OnnxGraph, tables: string[]): string {
  return tables.length === 1 ? tables[0] : graph.node('Concat', tables, { axis: 1 });
}

function addTarget(graph: OnnxGraph, table: string, { encodings, ensemble }: TargetTrees): string {
  const encoded = encodings.map((encoding) => addEncoding(graph, table, encoding));
  return addEnsemble(graph, sideBySide(graph, [table, ...encoded]), ensemble);
}

function addEncoding(graph: OnnxGraph, table: string, { column, codes, statistics }: CategoryEncoding): string {
  const code = graph.node('Gather', [table, graph.ints([column])], { axis: 1 });
  const float32 = 1;
  const oneHot = graph.node('Cast', [graph.node('Equal', [code, graph.floats(codes)])], { to: float32 });
  if (!statistics) return oneHot;
  // A GPU may round the factors of a MatMul, which could carry a statistic across a threshold.
  return graph.node('ReduceSum', [graph.node('Mul', [oneHot, graph.floats(statistics)]), graph.ints([1])]);
}

function addEnsemble(graph: OnnxGraph, table: string, ensemble: Ensemble): string {
  const { roots, column, value, left } = ensemble;
  const nodes = Array.from(column.keys());
  const treeOf = new Int32Array(nodes.length);
  for (const [tree, root] of roots.entries()) treeOf.fill(tree, root, roots[tree + 1]);
  const isLeaf = (node: number): boolean => column[node] < 0;
  // Numbering each tree's nodes from zero takes fewer bytes, and compresses far better.
  const idOf = (node: number): number => node - roots[treeOf[node]];
  const leaves = nodes.filter(isLeaf);
  return graph.node('TreeEnsembleRegressor', [table], {
    n_targets: 1,
    base_values: Float32Array.of(ensemble.base),
    nodes_treeids: Array.from(treeOf),
    nodes_nodeids: nodes.map(idOf),
    nodes_modes: nodes.map((node) => (isLeaf(node) ? 'LEAF' : 'BRANCH_LEQ')),
    nodes_featureids: nodes.map((node) => Math.max(0, column[node])),
    nodes_values: value.map((threshold, node) => (isLeaf(node) ? 0 : threshold)),
    nodes_truenodeids: nodes.map((node) => (isLeaf(node) ? 0 : idOf(left[node]))),
    nodes_falsenodeids: nodes.map((node) => (isLeaf(node) ? 0 : idOf(left[node]) + 1)),
    nodes_missing_value_tracks_true: Array.from(ensemble.missingLeft),
    target_treeids: leaves.map((leaf) => treeOf[leaf]),
    target_nodeids: leaves.map(idOf),
    target_ids: leaves.map(() => 0),
    target_weights: Float32Array.from(leaves, (leaf) => value[leaf]),
  });
}

import { expect, test } from 'vitest';
import { BATCH, OnnxGraph } from '../../src/export/onnx-graph.js';
import { openRunner, openSession } from '../../src/infer/onnx-runtime.js';

test('a graph of standard and tree operators runs at any batch size', async () => {
  const graph = new OnnxGraph();
  const summary = graph.input('summary', [BATCH, 1]);
  const stump = graph.node('TreeEnsembleRegressor', [summary], {
    n_targets: 1,
    nodes_treeids: [0, 0, 0],
    nodes_nodeids: [0, 1, 2],
    nodes_featureids: [0, 0, 0],
    nodes_modes: ['BRANCH_LEQ', 'LEAF', 'LEAF'],
    nodes_values: Float32Array.of(0.5, 0, 0),
    nodes_truenodeids: [1, 0, 0],
    nodes_falsenodeids: [2, 0, 0],
    target_treeids: [0, 0],
    target_nodeids: [1, 2],
    target_ids: [0, 0],
    target_weights: Float32Array.of(-2, 3),
    post_transform: 'NONE',
  });
  const bent = graph.node('LeakyRelu', [stump], { alpha: { float: 0.5 } });
  graph.output('expected', graph.node('Add', [bent, graph.floats([10], [])]), [BATCH, 1]);

  const runner = await openRunner([graph.toBytes()]);
  const { expected } = await runner.run(0, { summary: { dims: [3, 1], data: Float32Array.of(0, 1, 0.5) } });
  expect([...expected.data]).toEqual([9, 13, 9]);
});

test('what no output depends on is left out', async () => {
  const graph = new OnnxGraph();
  graph.node('NoSuchOperator', [graph.input('window', [BATCH, 2])]);
  graph.output('ahead', graph.input('summary', [BATCH, 1]), [BATCH, 1]);
  expect((await openSession(graph.toBytes())).inputNames).toEqual(['summary']);
});

import type { BinnedTable } from './bins.js';
import type { TreeNode } from './tree.js';

/** Trees whose leaves add up, as plain data. Every array but `roots` has one entry for each node. */
export interface Ensemble {
  base: number;
  /** Where each tree starts. Its nodes run up to the next one. */
  roots: Int32Array;
  /** The column that a node tests, or -1 in a leaf. */
  column: Int32Array;
  /** A leaf's value, or the highest value that goes left. */
  value: Float32Array;
  /** The left child. The right one follows it. */
  left: Int32Array;
  missingLeft: Uint8Array;
}

/** The prediction for the row that starts at `offset`, without any initial prediction that training was given. */
export function predictRow(ensemble: Ensemble, table: Float32Array, offset = 0): number {
  const { roots, column, value, left, missingLeft } = ensemble;
  let sum = ensemble.base;
  for (let tree = 0; tree < roots.length; tree++) {
    let node = roots[tree];
    for (let tested = column[node]; tested >= 0; tested = column[node]) {
      const reading = table[offset + tested];
      node = left[node] + (Number.isNaN(reading) ? 1 - missingLeft[node] : +(reading > value[node]));
    }
    sum += value[node];
  }
  return sum;
}

export function toEnsemble(table: BinnedTable, base: number, trees: TreeNode[]): Ensemble {
  const nodes: TreeNode[] = [];
  const left: number[] = [];
  const roots = Int32Array.from(trees, (tree) => {
    const root = nodes.push(tree) - 1;
    for (let i = root; i < nodes.length; i++) {
      const { fork } = nodes[i];
      left.push(fork ? nodes.push(fork.left, fork.right) - 2 : 0);
    }
    return root;
  });
  return {
    base,
    roots,
    column: new Int32Array(nodes.map(({ fork }) => fork?.split.column ?? -1)),
    value: new Float32Array(
      nodes.map(({ fork, value }) => (fork ? table.edges[fork.split.column][fork.split.bin - 1] : value)),
    ),
    left: new Int32Array(left),
    missingLeft: new Uint8Array(nodes.map(({ fork }) => (fork?.split.missingLeft ? 1 : 0))),
  };
}

import type { Random } from '../random.js';
import type { BinnedTable } from './bins.js';
import type { Objective } from './objective.js';
import type { BoostSettings } from './settings.js';
import { route, type TreeNode } from './tree.js';

/** The first sixteenth of the order has too little before it to learn from. Its large errors would only mislead. */
const FIRST_PREFIX_SHARE = 1 / 16;

/**
 * Ordered boosting: the gradients that choose a tree's splits come from models that never saw the row's own target.
 * The rows are put in a random order. Supporting model k shares the trees' splits, takes its leaf values from the
 * first 2^k sixteenths of the rows, and predicts as many again.
 */
export class OrderedPredictions {
  /** For each row, the prediction of the largest supporting model that has not learnt from it. */
  readonly predictions: Float64Array;
  /** The rows that no supporting model predicts. They must have no say in the splits. */
  readonly unguided: Int32Array;
  private readonly order: Int32Array;
  private readonly rank: Int32Array;
  private readonly models: { learnsFrom: number; predictions: Float64Array }[] = [];
  private readonly routed: Int32Array;
  private readonly spare: Int32Array;

  constructor(
    private readonly table: BinnedTable,
    rows: Int32Array,
    first: Float64Array,
    random: Random,
  ) {
    this.order = random.shuffle(rows.slice());
    this.rank = new Int32Array(first.length);
    for (const [rank, row] of this.order.entries()) this.rank[row] = rank;
    this.predictions = first.slice();
    this.unguided = this.order.subarray(0, Math.ceil(FIRST_PREFIX_SHARE * rows.length));
    for (let learnsFrom = this.unguided.length; learnsFrom < rows.length; learnsFrom *= 2) {
      this.models.push({ learnsFrom, predictions: first.slice() });
    }
    this.routed = new Int32Array(rows.length);
    this.spare = new Int32Array(rows.length);
  }

  add(tree: TreeNode, objective: Objective, weights: Float32Array, settings: BoostSettings): void {
    const { rank } = this;
    this.routed.set(this.order);
    // Routing keeps the order, so each model's rows are the first of the leaf's.
    route(this.table, tree, this.routed, this.spare, (_, rows) => {
      let learnt = 0;
      for (const { learnsFrom, predictions } of this.models) {
        while (learnt < rows.length && rank[rows[learnt]] < learnsFrom) learnt++;
        const step =
          settings.learningRate * objective.bestStep(rows.subarray(0, learnt), weights, predictions, settings);
        for (let i = 0; i < rows.length && rank[rows[i]] < 2 * learnsFrom; i++) {
          predictions[rows[i]] += step;
          if (i >= learnt) this.predictions[rows[i]] = predictions[rows[i]];
        }
      }
    });
  }
}

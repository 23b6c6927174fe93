import { Random } from '../random.js';
import type { BinnedTable } from './bins.js';
import { type Ensemble, toEnsemble } from './ensemble.js';
import { Grower } from './grower.js';
import { Objective, type Problem } from './objective.js';
import { OrderedPredictions } from './ordered.js';
import type { Derivatives } from './packed.js';
import { Sampler } from './sampler.js';
import { BOOST_DEFAULTS, type BoostSettings } from './settings.js';
import { holdRising, leavesOf, route, type TreeNode } from './tree.js';

/** With one order, a split that suits only its supporting models' errors would be chosen again and again. */
const ORDERS = 3;

/** Trains an ensemble. The same table, problem and settings always give the same one. */
export function boost(table: BinnedTable, problem: Problem, given: Partial<BoostSettings> = {}): Ensemble {
  const settings = { ...BOOST_DEFAULTS, ...given };
  const booster = new Booster(table, problem, settings);
  const trees = Array.from({ length: settings.rounds }, () => booster.nextTree());
  return toEnsemble(table, booster.base, trees);
}

/** Trains one tree at a time, for callers that act between rounds. */
export class Booster {
  /** The best constant, or zero where there are initial predictions. */
  readonly base: number;
  /** What the next tree is to correct: the trees so far or, in a forest, only the start. */
  readonly predictions: Float64Array;
  private readonly weights: Float32Array;
  private readonly objective: Objective;
  private readonly splitObjective: Objective;
  private readonly grower: Grower;
  private readonly sampler: Sampler;
  private readonly orders: OrderedPredictions[];
  private rounds = 0;
  private readonly derivatives: Derivatives;
  private readonly spare: Int32Array;

  constructor(
    private readonly table: BinnedTable,
    private readonly problem: Problem,
    private readonly settings: BoostSettings,
  ) {
    const { targets, initial } = problem;
    const count = targets.length;
    if (table.codes.length > 0 && table.rows !== count) throw new RangeError(`${count} targets for ${table.rows} rows`);
    const random = new Random(settings.seed);
    const weights = problem.weights ?? new Float32Array(count).fill(1);
    const predictions = initial ? new Float64Array(initial) : new Float64Array(count);
    const rows = new Int32Array(count)
      .map((_, row) => row)
      .filter((row) => weights[row] > 0 && Number.isFinite(targets[row] - predictions[row]));
    this.weights = weights;
    this.objective = new Objective(problem, settings.loss);
    // The signs of errors from one start cannot guide a deep tree, so a forest's splits always use squared error.
    this.splitObjective = settings.method === 'forest' ? new Objective(problem, 'l2') : this.objective;
    this.base = initial ? 0 : Math.fround(this.objective.bestStep(rows, weights, predictions, { l1: 0, l2: 0 }));
    this.predictions = initial ? predictions : predictions.fill(this.base);
    this.grower = new Grower({ ...table, rows: count }, settings, random);
    this.sampler = new Sampler(rows, weights, settings, random);
    this.orders = Array.from(
      { length: settings.method === 'ordered' ? ORDERS : 0 },
      () => new OrderedPredictions(table, rows, predictions, random),
    );
    this.derivatives = { gradient: new Float64Array(count), hessian: new Float64Array(count) };
    this.spare = new Int32Array(count);
  }

  nextTree(): TreeNode {
    const { settings, predictions } = this;
    const isForest = settings.method === 'forest';
    const ordered = this.orders.at(this.rounds++ % ORDERS);
    const guide = ordered?.predictions ?? predictions;
    const { rows, unseen, weights } = this.sampler.draw(this.problem.targets, guide);
    this.splitObjective.differentiate(rows, weights, guide, this.derivatives);
    for (const row of ordered?.unguided ?? []) {
      this.derivatives.gradient[row] = 0;
      this.derivatives.hessian[row] = 0;
    }
    const tree = this.grower.grow(rows, this.derivatives);
    const leaves = leavesOf(tree);
    const rate = isForest ? 1 / settings.rounds : settings.learningRate;
    for (const leaf of leaves) {
      leaf.value = rate * this.objective.bestStep(rows.subarray(leaf.start, leaf.end), weights, predictions, settings);
    }
    if (settings.rising.length > 0) holdRising(tree);
    if (isForest) return tree;
    for (const leaf of leaves) this.advance(leaf, rows.subarray(leaf.start, leaf.end));
    route(this.table, tree, unseen, this.spare, (leaf, reached) => this.advance(leaf, reached));
    for (const order of this.orders) order.add(tree, this.objective, this.weights, settings);
    return tree;
  }

  private advance({ value }: TreeNode, rows: Int32Array): void {
    const { predictions } = this;
    for (let i = 0; i < rows.length; i++) predictions[rows[i]] += value;
  }
}

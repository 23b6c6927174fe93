import type { BinnedTable } from './bins.js';

/** Rows whose bin is 1 to `bin` go left. */
export interface Split {
  column: number;
  bin: number;
  missingLeft: boolean;
  /** Whether no leaf on the left may exceed one on the right. */
  rising: boolean;
  gain: number;
}

/** A tree while it is being trained. */
export interface TreeNode {
  /** Its rows, as a range of the sample that the tree was grown on. */
  start: number;
  end: number;
  value: number;
  fork: { split: Split; left: TreeNode; right: TreeNode } | undefined;
}

export function leavesOf(node: TreeNode, found: TreeNode[] = []): TreeNode[] {
  if (node.fork) {
    leavesOf(node.fork.left, found);
    leavesOf(node.fork.right, found);
  } else found.push(node);
  return found;
}

/** Moves the rows that go left to the front of a range, keeping their order, and returns where the others begin. */
export function partition(
  table: BinnedTable,
  split: Split,
  rows: Int32Array,
  start: number,
  end: number,
  spare: Int32Array,
): number {
  const codes = table.codes[split.column];
  // Subtracting 1 wraps the missing bin round to the top, so that one comparison serves for both of its sides.
  const shift = split.missingLeft ? 0 : 1;
  const firstRight = split.bin + 1 - shift;
  let left = start;
  let right = 0;
  for (let i = start; i < end; i++) {
    const row = rows[i];
    const goesLeft = (((codes[row] - shift) & 255) - firstRight) >>> 31;
    rows[left] = row;
    spare[right] = row;
    left += goesLeft;
    right += 1 - goesLeft;
  }
  rows.set(spare.subarray(0, right), left);
  return left;
}

/** Sends any rows down a tree, reordering them, and calls `visit` with each leaf and the rows that reach it. */
export function route(
  table: BinnedTable,
  node: TreeNode,
  rows: Int32Array,
  spare: Int32Array,
  visit: (leaf: TreeNode, rows: Int32Array) => void,
): void {
  if (rows.length === 0) return;
  if (node.fork) {
    const middle = partition(table, node.fork.split, rows, 0, rows.length, spare);
    route(table, node.fork.left, rows.subarray(0, middle), spare, visit);
    route(table, node.fork.right, rows.subarray(middle), spare, visit);
  } else visit(node, rows);
}

/** Clamps the leaves so that, under each rising split, all on the left are at or below all on the right. */
export function holdRising(root: TreeNode): void {
  fillMeans(root);
  clamp(root, -Infinity, Infinity);
}

function fillMeans(node: TreeNode): void {
  if (!node.fork) return;
  const { left, right } = node.fork;
  fillMeans(left);
  fillMeans(right);
  const leftShare = (left.end - left.start) / (node.end - node.start);
  node.value = leftShare * left.value + (1 - leftShare) * right.value;
}

function clamp(node: TreeNode, low: number, high: number): void {
  const within = (value: number): number => Math.min(high, Math.max(low, value));
  node.value = within(node.value);
  if (!node.fork) return;
  const { split, left, right } = node.fork;
  const border = left.value > right.value ? node.value : (within(left.value) + within(right.value)) / 2;
  clamp(left, low, split.rising ? border : high);
  clamp(right, split.rising ? border : low, high);
}

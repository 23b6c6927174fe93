import type { Span } from './registers.js';

/** One request, and the values that its reply holds. */
export interface Block<Member extends Span> extends Span {
  members: Member[];
}

function blockOf<Member extends Span>(members: Member[]): Block<Member> {
  const [{ unitId, table, address }] = members;
  const end = Math.max(...members.map((member) => member.address + member.count));
  return { unitId, table, address, count: end - address, members };
}

/** Gathers neighbouring values into as few requests as the limits allow. */
export function planBlocks<Member extends Span>(
  values: readonly Member[],
  maxGap: number,
  maxRegisters: number,
): Block<Member>[] {
  const blocks: Block<Member>[] = [];
  const sorted = values.toSorted(
    (a, b) => a.unitId - b.unitId || a.table.localeCompare(b.table) || a.address - b.address,
  );
  for (const value of sorted) {
    const last = blocks.at(-1);
    const joins =
      last?.unitId === value.unitId &&
      last.table === value.table &&
      value.address - (last.address + last.count) <= maxGap &&
      value.address + value.count - last.address <= maxRegisters;
    if (joins) blocks[blocks.length - 1] = blockOf([...last.members, value]);
    else blocks.push(blockOf([value]));
  }
  return blocks;
}

/** The two halves of a block that a device refused. Halving again and again corners the address at fault. */
export function halve<Member extends Span>({ members }: Block<Member>): Block<Member>[] {
  const middle = members.length >> 1;
  return [blockOf(members.slice(0, middle)), blockOf(members.slice(middle))];
}

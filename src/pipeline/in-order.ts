type Step<Value> = (value: Value | null) => void;

/** Runs steps in the order that they were added. A step runs at once unless it, or one before it, has to wait. */
export class InOrder {
  /** Resolves once every step so far has run. */
  done: Promise<void> = Promise.resolve();
  private waiting = 0;
  private group: { step: Step<unknown>; needs: Promise<unknown> | null }[] | null = null;

  add<Value>(step: Step<Value>, needs: Promise<Value> | null = null): void {
    if (this.group) {
      this.group.push({ step: step as Step<unknown>, needs });
      return;
    }
    if (!needs && this.waiting === 0) {
      step(null);
      return;
    }
    this.waiting++;
    this.done = Promise.all([needs, this.done]).then(([value]) => {
      this.waiting--;
      step(value);
    });
  }

  /** The steps that `work` adds all run in one turn, once none of them has to wait. */
  together(work: () => void): void {
    const group: NonNullable<InOrder['group']> = [];
    this.group = group;
    try {
      work();
    } finally {
      this.group = null;
    }
    if (group.length === 0) return;
    const needs = group.some(({ needs }) => needs) ? Promise.all(group.map(({ needs }) => needs)) : null;
    this.add((values) => {
      for (const [at, { step }] of group.entries()) step(values?.[at] ?? null);
    }, needs);
  }
}

import type { Random } from '../../learn/random.js';

export interface Setpoints {
  /** kN */
  wob: number;
  rpm: number;
}

/** Each choice of parameters is kept for this many metres. */
const HOLD_M = [4, 25] as const;
/** WOB as a share of the bit's founder WOB in average rock. The top of the range founders in shale. */
const WEIGHT = { lowest: 0.4, highest: 1.1, step: 0.15 };
const SPEED_RPM = { lowest: 80, highest: 180, step: 20 };
const SLIDE_CHANCE = 0.12;
const SLIDE_M = [3, 9] as const;

/** A driller who tries other parameters every few metres, and now and then slides to steer. */
export class Driller implements Setpoints {
  wob: number;
  rpm = 120;
  flow: number;
  sliding = false;
  private nextChoiceAt: number;

  constructor(
    private readonly random: Random,
    private readonly founderWob: number,
    private readonly plannedFlow: number,
    private readonly slides: boolean,
    depth: number,
  ) {
    this.wob = Math.round(0.7 * founderWob);
    this.flow = plannedFlow;
    this.nextChoiceAt = depth + random.between(...HOLD_M);
  }

  reach(depth: number): void {
    if (depth < this.nextChoiceAt) return;
    const { random } = this;
    this.sliding = random.next() < SLIDE_CHANCE && this.slides && !this.sliding;
    this.wob = Math.round(this.founderWob * this.wander(this.wob / this.founderWob, WEIGHT));
    if (random.next() < 0.5) this.rpm = 5 * Math.round(this.wander(this.rpm, SPEED_RPM) / 5);
    if (random.next() < 0.2) this.flow = 10 * Math.round((this.plannedFlow * random.between(0.92, 1.08)) / 10);
    const [shortest, longest] = this.sliding ? SLIDE_M : HOLD_M;
    this.nextChoiceAt = depth + random.between(shortest, longest);
  }

  private wander(value: number, { lowest, highest, step }: typeof WEIGHT): number {
    const pull = 0.3 * ((lowest + highest) / 2 - value);
    return Math.max(lowest, Math.min(highest, value + pull + step * this.random.normal()));
  }
}

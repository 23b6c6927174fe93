import type { Random } from '../../learn/random.js';

/**
 * How ROP answers to weight (as a share of the founder WOB) and speed (as a share of REFERENCE_RPM), below the founder
 * point. Each is 1 at (1, 1). `shape`, from 0 to 1, is drawn for each well.
 */
const PHYSICS_FAMILIES = {
  /** Bingham's power law. */
  power: (weight: number, speed: number, shape: number): number =>
    weight ** (0.9 + 0.5 * shape) * speed ** (0.8 - 0.3 * shape),
  /** As in Bourgoyne and Young: little until a threshold weight, then linear. */
  threshold: (weight: number, speed: number, shape: number): number => {
    const threshold = 0.1 + 0.2 * shape;
    return Math.max(0.1 * weight, (weight - threshold) / (1 - threshold)) * speed ** (0.5 + 0.3 * shape);
  },
  /** As in Warren: cutting and cleaning resist in series, so the gain fades. */
  saturating: (weight: number, speed: number, shape: number): number => {
    const cleaning = 0.3 + 0.25 * shape;
    return 1 / ((1 - cleaning) / (weight ** 1.6 * speed) + cleaning);
  },
} as const;

export type PhysicsFamily = keyof typeof PHYSICS_FAMILIES;

const REFERENCE_RPM = 120;
/** The share of ROP lost for each further founder WOB's worth of weight. */
const FOUNDER_LOSS = 0.8;
/** The share of ROP that a worn-out bit has lost. */
const WORN_LOSS = 0.4;
/** Hours to wear out at the founder WOB and reference speed, in average rock. */
const LIFE_H = 45;
/** Torque is this times WOB times diameter, for a sharp bit. */
const FRICTION = 0.25;

/** The bit, and how it cuts. */
export class Bit {
  /** From 0, new, to 1, worn out. */
  wear = 0;
  /** In average rock, in kN. */
  readonly founderWob: number;
  private readonly bestRop: number;
  private readonly shape: number;

  constructor(
    private readonly family: PhysicsFamily,
    readonly sizeMm: number,
    random: Random,
  ) {
    this.founderWob = sizeMm * random.between(0.45, 0.65);
    this.bestRop = random.between(42, 58);
    this.shape = random.next();
  }

  /** In m/h. */
  rop(wob: number, rpm: number, strength: number, founderWob: number): number {
    if (wob <= 0 || rpm <= 0) return 0;
    const weight = wob / founderWob;
    const response = PHYSICS_FAMILIES[this.family](Math.min(1, weight), rpm / REFERENCE_RPM, this.shape);
    const foundering = 1 + FOUNDER_LOSS * Math.max(0, weight - 1);
    return (this.bestRop * response * (1 - WORN_LOSS * this.wear)) / (strength * foundering);
  }

  /** In kN.m. It keeps rising past the founder point, which is why MSE climbs there. */
  torque(wob: number, strength: number): number {
    return (FRICTION * (1 - 0.3 * this.wear) * wob * this.sizeMm) / 1000 / strength ** 0.3;
  }

  wearFor(seconds: number, wob: number, rpm: number, abrasion: number): void {
    const duty = (wob / this.founderWob) * (rpm / REFERENCE_RPM) * abrasion;
    this.wear = Math.min(1, this.wear + (duty * seconds) / 3600 / LIFE_H);
  }
}

import type { Random } from '../../learn/random.js';

/** Bed thickness in m, and how far strength varies between beds and within one, as deviations of its logarithm. */
const ROCK_FAMILIES = {
  layered: { thinnestM: 15, thickestM: 120, contrast: 1, texture: 0.12 },
  interbedded: { thinnestM: 2, thickestM: 15, contrast: 1, texture: 0.18 },
  uniform: { thinnestM: 1000, thickestM: 2000, contrast: 0, texture: 0 },
} as const;

export type RockFamily = keyof typeof ROCK_FAMILIES;

/** Strength is relative to an average bed. A bit founders early in sticky shale, and wears fast in sandstone. */
const LITHOLOGIES = [
  { name: 'shale', strength: 0.9, gamma: 110, founder: 0.85, abrasion: 0.6 },
  { name: 'sandstone', strength: 0.7, gamma: 45, founder: 1, abrasion: 1.6 },
  { name: 'siltstone', strength: 1.05, gamma: 80, founder: 1, abrasion: 1 },
  { name: 'limestone', strength: 1.6, gamma: 22, founder: 1.2, abrasion: 0.9 },
];
const BED_STRENGTH_SPREAD = 0.2;
/** Rock doubles in strength over this much burial. */
const COMPACTION_M = 5000;
/** Tops lie up to this far from where they do in the field's other wells. */
const STRUCTURE_M = 15;
const TEXTURE_STEP_M = 0.5;
/** From one step of texture to the next, which gives streaks a few metres thick. */
const TEXTURE_CORRELATION = 0.88;

export interface Bed {
  name: string;
  bottom: number;
  strength: number;
  gamma: number;
  /** Multiplies the bit's founder WOB. */
  founder: number;
  abrasion: number;
}

/** The rock down one well. Wells of one field share their beds, and each has its own fine texture. */
export class Rock {
  private readonly beds: Bed[] = [];
  private readonly texture = [0];
  private readonly shiftM: number;
  private index = 0;

  constructor(
    private readonly family: RockFamily,
    private readonly field: Random,
    private readonly well: Random,
  ) {
    this.shiftM = well.between(-STRUCTURE_M, STRUCTURE_M);
  }

  bedAt(depth: number): Bed {
    while (depth >= (this.beds.at(-1)?.bottom ?? 0)) this.layBed();
    while (depth >= this.beds[this.index].bottom) this.index++;
    while (this.index > 0 && depth < this.beds[this.index - 1].bottom) this.index--;
    return this.beds[this.index];
  }

  strengthAt(depth: number): number {
    const place = depth / TEXTURE_STEP_M;
    const step = Math.floor(place);
    const { texture } = this;
    while (texture.length < step + 2) {
      const fresh = Math.sqrt(1 - TEXTURE_CORRELATION ** 2) * this.well.normal();
      texture.push(TEXTURE_CORRELATION * texture[texture.length - 1] + fresh);
    }
    const grain = texture[step] + (texture[step + 1] - texture[step]) * (place - step);
    return this.bedAt(depth).strength * Math.exp(ROCK_FAMILIES[this.family].texture * grain);
  }

  private layBed(): void {
    const { thinnestM, thickestM, contrast } = ROCK_FAMILIES[this.family];
    const { name, strength, gamma, founder, abrasion } = LITHOLOGIES[this.field.below(LITHOLOGIES.length)];
    const top = this.beds.at(-1)?.bottom ?? this.shiftM;
    const burial = 0.7 * 2 ** ((top - this.shiftM) / COMPACTION_M);
    this.beds.push({
      name: `${name} ${this.beds.length + 1}`,
      bottom: top + this.field.between(thinnestM, thickestM),
      strength: (strength * burial * Math.exp(BED_STRENGTH_SPREAD * this.field.normal())) ** contrast,
      gamma: gamma * this.field.between(0.85, 1.15),
      founder: founder ** contrast,
      abrasion: abrasion ** contrast,
    });
  }
}

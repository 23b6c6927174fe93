import type { Random } from '../../learn/random.js';

export interface SwarmSettings {
  particles: number;
  iterations: number;
  inertia: number;
  /** The pull towards a particle's own best position, and towards the swarm's. */
  cognitive: number;
  social: number;
}

/** The CBT-LSTM paper's section 4.2. */
export const PAPER_SWARM: SwarmSettings = { particles: 40, iterations: 100, inertia: 0.7, cognitive: 0.5, social: 2.5 };

/** A share of an axis in one step. The paper's strong social pull would otherwise throw particles from wall to wall. */
const TOP_SPEED = 0.5;

interface Particle {
  position: number[];
  velocity: number[];
  best: { position: number[]; score: number };
}

/** Yields each iteration's positions in the unit cube, and is sent their scores. Lower is better. */
export function* swarm(axes: number, settings: SwarmSettings, random: Random): Generator<number[][], void, number[]> {
  const particles = Array.from({ length: settings.particles }, (): Particle => {
    const position = Array.from({ length: axes }, () => random.next());
    const velocity = position.map(() => random.between(-TOP_SPEED, TOP_SPEED));
    return { position, velocity, best: { position, score: Infinity } };
  });
  for (let iteration = 0; iteration < settings.iterations; iteration++) {
    const scores = yield particles.map(({ position }) => position);
    for (const [i, particle] of particles.entries()) {
      if (scores[i] < particle.best.score) particle.best = { position: particle.position, score: scores[i] };
    }
    const leader = particles.map(({ best }) => best).reduce((best, other) => (other.score < best.score ? other : best));
    for (const particle of particles) fly(particle, leader.position, settings, random);
  }
}

function fly(particle: Particle, leader: number[], settings: SwarmSettings, random: Random): void {
  const { position, velocity, best } = particle;
  particle.position = position.map((place, axis) => {
    const speed =
      settings.inertia * velocity[axis] +
      settings.cognitive * random.next() * (best.position[axis] - place) +
      settings.social * random.next() * (leader[axis] - place);
    const next = Math.max(0, Math.min(1, place + Math.max(-TOP_SPEED, Math.min(TOP_SPEED, speed))));
    velocity[axis] = next - place;
    return next;
  });
}

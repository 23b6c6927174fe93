import { type ChildProcess, fork } from 'node:child_process';
import type { Scheme } from '../evaluate/folds.js';
import type { TrainSettings } from '../train.js';
import type { Well } from '../well.js';
import type { Point } from './space.js';
import type { TrialRecord } from './trial-log.js';

/** What every trial of a search shares. */
export interface Job {
  wells: readonly Well[];
  settings: TrainSettings;
  scheme: Scheme;
}

/** A process is sent the job with its first point. */
export interface TrialRequest {
  job?: Job;
  point: Point;
}

/** Runs each trial in a process of its own, and starts one only when none is idle. */
export class TrialPool {
  private readonly started: ChildProcess[] = [];
  private readonly idle: ChildProcess[] = [];

  constructor(private readonly job: Job) {}

  run(point: Point): Promise<TrialRecord> {
    const rested = this.idle.pop();
    const child = rested ?? this.start();
    return new Promise((resolve, reject) => {
      const died = (code: number | null, signal: string | null): void =>
        reject(
          new Error(`a trial's process ended with ${signal ?? code}. If memory ran out, lower --jobs and resume.`),
        );
      child.once('exit', died).once('message', (record) => {
        this.idle.push(child.off('exit', died));
        resolve(record as TrialRecord);
      });
      child.send(
        { point, job: rested ? undefined : this.job } satisfies TrialRequest,
        (error) => error && reject(error),
      );
    });
  }

  close(): void {
    for (const child of this.started) child.kill();
  }

  private start(): ChildProcess {
    const stdio = ['ignore', 'ignore', 'inherit', 'ipc'] as const;
    const child = fork(new URL('./trial-process.js', import.meta.url), {
      serialization: 'advanced',
      stdio: [...stdio],
    });
    this.started.push(child);
    return child;
  }
}

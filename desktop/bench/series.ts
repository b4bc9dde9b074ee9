import { type ContestantName, contestant, PLAIN } from './contestants.ts';
import type { Recovery } from './recovery.ts';
import { median } from './statistics.ts';
import type { Trial } from './trials.ts';

/** All the trials of one contestant under one condition. */
export class Series<Measured extends object> {
  constructor(
    readonly name: ContestantName,
    private readonly trials: Trial<Measured>[],
  ) {}

  /** Null if every trial ran to its end, with the right picture. */
  get flaw(): string | null {
    const error = this.trials.find((trial) => trial.error)?.error;
    const wrong = this.trials.filter(({ measured }) => measured && 'samePicture' in measured && !measured.samePicture);
    if (error) return `failed: ${error}`;
    return wrong.length > 0 ? `wrong picture in ${wrong.length} of ${this.trials.length}` : null;
  }

  samples(figure: keyof Measured): number[] {
    const values: unknown[] = this.trials.map(({ measured }) => measured?.[figure]);
    return values.filter((value) => typeof value === 'number');
  }

  median(figure: keyof Measured): number {
    return median(this.samples(figure));
  }
}

/** Every contestant's series under one condition. */
export class Comparison<Measured extends object> {
  readonly series: Series<Measured>[];

  constructor(
    readonly condition: string,
    trials: Trial<Measured>[],
  ) {
    this.series = [...new Set(trials.map((trial) => trial.contestant))].map(
      (name) =>
        new Series(
          name,
          trials.filter((trial) => trial.contestant === name),
        ),
    );
  }

  get ours(): Series<Measured>[] {
    return this.series.filter(({ name }) => contestant(name).role === 'ours');
  }

  find(name: ContestantName): Series<Measured> | undefined {
    return this.series.find((series) => series.name === name);
  }

  /** The plain page's median. NaN if it did not run. */
  plain(figure: keyof Measured): number {
    return this.find(PLAIN)?.median(figure) ?? Number.NaN;
  }
}

/** One for each condition, in the order in which they ran. */
export function compare<Measured extends object>(trials: Trial<Measured>[]): Comparison<Measured>[] {
  return [...new Set(trials.map((trial) => trial.condition))].map(
    (condition) =>
      new Comparison(
        condition,
        trials.filter((trial) => trial.condition === condition),
      ),
  );
}

/** A peer that brings back a wrong picture has not recovered, however soon. */
export function fastestPeer({ series }: Comparison<Recovery>): Series<Recovery> | undefined {
  const peers = series.filter(({ name, flaw }) => contestant(name).role === 'peer' && !flaw);
  return peers.sort((a, b) => a.median('recoveryMs') - b.median('recoveryMs'))[0];
}

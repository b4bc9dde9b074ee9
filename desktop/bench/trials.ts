import type { ContestantName } from './contestants.ts';

export interface Trial<Measured> {
  /** What all contestants were asked to do, such as "room on Mesa". */
  condition: string;
  contestant: ContestantName;
  measured?: Measured;
  error?: string;
}

/** Every entry once a round, starting one further on each time, so that none always runs first. */
export function interleaved<Entry>(entries: readonly Entry[], rounds: number): Entry[] {
  return Array.from({ length: rounds }, (_, round) =>
    entries.map((_, index) => entries[(index + round) % entries.length]),
  ).flat();
}

/** The contestants take turns. A trial that fails is a result, and does not end the run. */
export async function runTrials<Measured>(
  condition: string,
  contestants: ContestantName[],
  rounds: number,
  measure: (name: ContestantName) => Promise<Measured>,
): Promise<Trial<Measured>[]> {
  const trials: Trial<Measured>[] = [];
  for (const contestant of interleaved(contestants, rounds)) {
    const outcome = await measure(contestant).then(
      (measured) => ({ measured }),
      (error: Error) => ({ error: error.message.split('\n')[0] }),
    );
    trials.push({ condition, contestant, ...outcome });
    const progress = JSON.stringify(outcome, (_, value) => (typeof value === 'number' ? +value.toFixed(1) : value));
    console.error(`${condition}, ${contestant}: ${progress}`);
  }
  return trials;
}

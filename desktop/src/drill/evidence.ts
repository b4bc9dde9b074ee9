// The five checks for a round that ends in another document. Within one document, `scenerevive/testing` makes them.
import type { Census, Check } from '../../../web/src/testing/api.ts';
import type { Stats } from '../ark/index.ts';
import type { Testbed } from './testbed.ts';

/** What a round found, pictures aside. */
export interface Evidence {
  checks: Check[];
  leakDelta: number | null;
}

/** What the page and the authority hold. */
export interface Holdings {
  documentId: string;
  census: Census;
  stats: Stats;
}

export function check(name: Check['name'], ok: boolean, detail: string): Check {
  return { name, ok, detail };
}

export function oneCommit(commits: number): Check {
  return check('one-commit', commits === 1, `${commits} READY in the last epoch`);
}

export async function holdings(testbed: Testbed): Promise<Holdings> {
  const { documentId, census } = await testbed.probe('status');
  return { documentId, census, stats: (await testbed.poll()).stats };
}

/** What the new document and the authority hold beyond what the old ones did. */
function growth(before: Holdings, now: Holdings): number {
  const inPage = (['contexts', 'canvases'] as const).map((kind) => now.census[kind] - before.census[kind]);
  const native = (['components', 'documents', 'tasks'] as const).map((kind) => now.stats[kind] - before.stats[kind]);
  return [...inPage, ...native].reduce((sum, more) => sum + Math.max(0, more), 0);
}

/** `known` has the checks that the fault has made in its own way. */
export async function newDocumentEvidence(
  testbed: Testbed,
  before: Holdings,
  commits: number,
  deathCause: string | undefined,
  known: Check[],
): Promise<Evidence> {
  const allowedLoops = Math.max(1, before.census.frameLoops);
  const loops = await testbed.probe('lastingLoops', allowedLoops);
  const now = await holdings(testbed);
  const { contexts, glObjects } = now.census;
  const older = now.stats.documents - 1;
  const checks = [
    check('event-came', deathCause !== undefined, `the authority saw ${deathCause ?? 'no death'}`),
    check(
      'old-loop-stopped',
      loops <= allowedLoops,
      `frame loops ${loops}, in the old document ${before.census.frameLoops}`,
    ),
    check('old-resources-zero', older === 0, `the authority holds ${older} older documents`),
    check(
      'new-context',
      (contexts > 0 && glObjects > 0) || before.census.contexts === 0,
      `${glObjects} GL objects in a new document`,
    ),
    oneCommit(commits),
  ];
  return {
    checks: checks.map((general) => known.find(({ name }) => name === general.name) ?? general),
    leakDelta: growth(before, now),
  };
}

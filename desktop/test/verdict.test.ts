// The checks whose faults a page cannot plant, because only the authority or a broken runtime could have them.
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { newDocumentEvidence } from '../src/drill/evidence.ts';
import { problemsOf } from '../src/drill/verdict.ts';

test.each([
  [{}, []],
  [{ quality: 'reduced' }, ['quality fell to reduced']],
  [{ commits: 2 }, ['the authority committed READY 2 times']],
])('a round with %o has the problems %o', (planted, problems) => {
  const png = new PNG({ width: 2, height: 1 });
  png.data.set([255, 0, 0, 255, 0, 0, 255, 255]);
  const snapshot = { picture: PNG.sync.write(png) };
  const round = { difference: 0, quality: 'full', commits: 1, leakDelta: 0, checks: [], pictures: { outage: [] } };
  const comparison = { expected: snapshot, after: snapshot, tolerance: 0.001, quality: 'full' };
  expect(problemsOf({ ...round, ...planted }, comparison)).toEqual(problems);
});

test.each([
  [{}, []],
  [{ stats: { documents: 2 } }, ['old-resources-zero']],
  [{ census: { glObjects: 0 } }, ['new-context']],
  [{ commits: 2 }, ['one-commit']],
])('a new document with %o fails the checks %o', async (planted, failed) => {
  const census = { contexts: 1, canvases: 1, glObjects: 9, frameLoops: 1 };
  const stats = { components: 1, documents: 1, tasks: 1 };
  const answers = { lastingLoops: 1, status: { census: { ...census, ...planted.census } } };
  const testbed = { probe: (method) => answers[method], poll: () => ({ stats: { ...stats, ...planted.stats } }) };
  const { checks } = await newDocumentEvidence(testbed, { census, stats }, planted.commits ?? 1, 'render-exited', []);
  expect(checks.filter(({ ok }) => !ok).map(({ name }) => name)).toEqual(failed);
});

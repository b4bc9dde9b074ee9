// The user leaves in the middle of a recovery. Nothing of the page may stay behind, or be heard afterwards.
import type { Report } from '../../../web/src/generated/wire.ts';
import type { Check } from '../../../web/src/testing/api.ts';
import type { ViewModel } from '../ark/index.ts';
import { until } from '../wait.ts';
import { check } from './evidence.ts';
import type { Testbed } from './testbed.ts';

const RELEASE_TIMEOUT_MS = 10_000;
/** A loop that has not stopped draws within this time. */
const DRAW_WAIT_MS = 100;

/** The READY that the open document would send after its next loss. */
export async function lateReadyOf(testbed: Testbed): Promise<Report> {
  const { view } = await testbed.poll();
  const contextEpoch = (view?.contextEpoch ?? 0) + 1;
  return { taskId: testbed.taskId, pageEpoch: view?.pageEpoch, contextEpoch, state: 'READY' };
}

/** Loses the context, leaves as the loss is reported, and looks at the document that was left before it closes. */
export async function leaveAtLoss(
  testbed: Testbed,
  lateReady: Report,
): Promise<{ checks: Check[]; couldReport: boolean }> {
  const { view: before } = await testbed.probe('status');
  await testbed.probe('keepView');
  await testbed.probe('begin');
  await testbed.app.call('leaveAtLoss');
  await testbed.probe('inject', 'lose');
  await until('the authority to release the page', async () => {
    const { view, stats } = await testbed.poll();
    return view === null && stats.diskJobs === 0;
  });
  const held = Object.values((await testbed.poll()).stats).reduce((sum, count) => sum + count, 0);
  const isReleased = async (): Promise<boolean> => (await testbed.probe('status')).view?.state === 'RELEASED';
  if (testbed.mode !== 'own') await until('the page to let go', isReleased, RELEASE_TIMEOUT_MS);
  const { view: released } = await testbed.probe('status');
  const { accepted } = await testbed.probe('report', lateReady);
  await testbed.probe('drawsWithin', DRAW_WAIT_MS);
  const extraFrames = ((await testbed.probe('status')).view?.frames ?? 0) - (released?.frames ?? 0);
  const ledgerBytes = released?.ledgerBytes ?? 0;
  const proxies = await testbed.app.call('closeLeftPage');
  const checks = [
    check('old-loop-stopped', extraFrames === 0, `${extraFrames} frames after the release`),
    check(
      'old-resources-zero',
      held + ledgerBytes + proxies.length === 0,
      `${ledgerBytes} of ${before?.ledgerBytes} ledger bytes left, ${proxies.length} proxies, ${held} held by the authority`,
    ),
  ];
  return { checks, couldReport: accepted === true };
}

/** Sends the old document's READY through the new page's proxy, where only its page epoch gives it away. True if it counted. */
export async function sendLateReady(testbed: Testbed, lateReady: Report): Promise<boolean> {
  const place = ({ view }: { view: ViewModel | null }): string =>
    `${view?.pageEpoch} ${view?.contextEpoch} ${view?.state}`;
  const before = place(await testbed.poll());
  const { accepted } = await testbed.probe('report', lateReady);
  return accepted === true || place(await testbed.poll()) !== before;
}

// A load of the user's page. The first one brings whatever is wrong with the page to light.
import { unescape as decodeUri } from 'node:querystring';
import { isBlank } from '../pictures.ts';
import { until } from '../wait.ts';
import { BadInput, firstLine } from './bad-input.ts';
import { ACT_URL, MODEL_FOLDER, ORIGIN } from './input.ts';
import { MovingPicture, stillPicture } from './still-picture.ts';
import type { Testbed } from './testbed.ts';

const LOAD_TIMEOUT_MS = 120_000;
/** A page that has loaded, fetches nothing more and has no context is given this long to make one. */
const NO_CONTEXT_MS = { clean: 10_000, afterError: 1500 };
/** A page whose code shows no sign of reporting is given this long to prove otherwise. */
const NO_REPORT_MS = 700;

function withoutAddresses(text: string): string {
  return decodeUri(firstLine(text).replaceAll(MODEL_FOLDER, '').replaceAll(ORIGIN, ''));
}

async function inputError(testbed: Testbed, what: string): Promise<BadInput> {
  const { notFound } = await testbed.app.call('loading');
  const missing = notFound[0] && `${withoutAddresses(notFound[0])} was not found`;
  const cause = testbed.errors[0] ?? missing;
  return new BadInput(`${testbed.page.title} ${what}${cause ? `: ${cause}` : ''}`);
}

/** Waits for a READY view, or for a context in a page without SceneRevive's runtime. Before `--act`, neither need come. */
async function awaitStart(testbed: Testbed, beforeAct = false): Promise<'view' | 'context' | 'nothing'> {
  const { title } = testbed.page;
  return until(
    `${title} to draw its first frame`,
    async () => {
      const [{ view }, status, { reporting, quietMs, notFound }] = await Promise.all([
        testbed.poll(),
        testbed.pageStatus(),
        testbed.app.call('loading'),
      ]);
      if (status?.loadError) throw new BadInput(withoutAddresses(status.loadError));
      if (view?.state === 'FAILED') {
        const why = withoutAddresses(view.detail ?? testbed.errors[0] ?? '');
        throw new BadInput(`${title} did not start: ${why} (${view.cause})`);
      }
      const ownTask = status?.view?.taskId;
      if (ownTask && ownTask !== testbed.taskId) {
        throw new BadInput(`${title} reports as task ${ownTask}; pass --task ${ownTask}`);
      }
      if (view?.state === 'BLOCKED') await testbed.scrollToView();
      if (status?.view) return (testbed.mode === 'own' || (view?.state === 'READY' && view.cover === 'none')) && 'view';
      if (!status?.loaded) return false;
      const draws = status.census.contexts > 0 || status.drawsElsewhere;
      if (draws && reporting !== 'runtime' && quietMs > NO_REPORT_MS) return 'context';
      const troubled = testbed.errors.length > 0 || notFound.length > 0;
      if (status.census.contexts > 0 || quietMs <= NO_CONTEXT_MS[troubled || beforeAct ? 'afterError' : 'clean'])
        return false;
      if (beforeAct) return 'nothing';
      throw await inputError(testbed, 'shows no 3D view');
    },
    LOAD_TIMEOUT_MS,
  );
}

/** Runs the `--act` module once the page is ready for a user. */
async function act(testbed: Testbed): Promise<void> {
  if ((await awaitStart(testbed, true)) !== 'nothing') {
    await stillPicture(testbed, 'load').catch((error) => {
      if (!(error instanceof MovingPicture)) throw error;
    });
  }
  const { documentId } = await testbed.probe('status');
  await testbed.probe('runModule', ACT_URL).catch(async (error) => {
    // An action may lead to another document, which ends the call.
    const next = await until('the page to answer', () => testbed.pageStatus());
    if (next.documentId === documentId) throw new BadInput(`--act failed: ${withoutAddresses(firstLine(error))}`);
  });
  await testbed.app.call('markActivity');
}

/** three.js's glTF loader only logs a texture that does not decode, and shows the model without it. */
async function checkTextures(testbed: Testbed): Promise<void> {
  const [url] = (await testbed.app.call('loading')).undecodedTextures;
  if (url === undefined || testbed.page.kind === 'folder') return;
  const name = /^(blob|data):/.test(url) ? 'an embedded texture' : `the texture ${withoutAddresses(url)}`;
  throw new BadInput(`${testbed.page.title} has ${name} that does not decode`);
}

/** Waits for a page that was just opened to load, acts as its user, and gives its picture. */
export async function finishLoad(testbed: Testbed, expected?: Buffer): Promise<Buffer> {
  const { page } = testbed;
  if (page.hasAct) await act(testbed);
  await awaitStart(testbed);
  if (testbed.mode === 'own') await testbed.probe('registerOwnView');
  await testbed.probe('actOnScene', false).catch((error) => {
    throw new BadInput(`${page.title}: act failed: ${firstLine(error)}`);
  });
  // A page that is not ours may draw empty frames while its model is on the way.
  const deadline = performance.now() + (page.kind === 'folder' ? NO_CONTEXT_MS.clean : 0);
  let picture = await stillPicture(testbed, 'load', expected);
  while (isBlank(picture) && performance.now() < deadline) picture = await stillPicture(testbed, 'load', expected);
  // `watch` makes its view at the page's first frame, which may have come only now.
  testbed.hasView = (await awaitStart(testbed)) === 'view';
  await checkTextures(testbed);
  if (isBlank(picture) && !expected) {
    throw await inputError(testbed, 'draws a blank picture, which cannot show a recovery');
  }
  return picture;
}

/** Opens the page as a user's first visit, and gives its picture. */
export async function visit(testbed: Testbed, expected?: Buffer): Promise<Buffer> {
  await testbed.reset();
  testbed.errors.length = 0;
  await testbed.open().catch((error) => {
    // The authority is the judge of a task id, and ReviveWeb shows its refusal.
    throw /taskIds?/.test(firstLine(error)) ? new BadInput(`--task is refused: ${firstLine(error)}`) : error;
  });
  return finishLoad(testbed, expected);
}

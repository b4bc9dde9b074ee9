// What a view does when the ledger cannot restore the whole picture. The ledger's own tests cover when it says so.
import { expect, test } from 'vitest';
import { expectSamePicture, useBrowser } from './harness.ts';
import { attached, drag, revived } from './shop-page.ts';

const open = useBrowser();
const LEDGER = 'view.renderer.getContext()[Symbol.for("scenerevive.ledger")]';
const MISSING_CONTENT = `void Object.defineProperty(${LEDGER}, 'lostContent', { get: () => 'Texture 7 has no content' })`;
const POORER = `void (${LEDGER}.restore = async () => { throw Object.assign(Error('no S3TC'), { reason: 'poorer-context' }) })`;

test.each([
  ['missing content', MISSING_CONTENT, 19, 'full'],
  ['a poorer context', POORER, 18, 'reduced'],
])('revive answers %s by building again, with no READY in between', async (_, fault, epoch, quality) => {
  const t = await open(revived());
  await t.until('settledAt(17)');
  await drag(t);
  await t.run('view.select("left")');
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run(`${fault}; trail.length = 0; lose()`);
  await t.until(`at('READY', ${epoch})`);
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('trail.filter((step) => step.startsWith("READY"))')).toEqual([`READY@${epoch}`]);
  expect(await t.run('calls.findLast((call) => call.state)')).toMatchObject({ rebuilt: true, quality });
});

test('attach ends FAILED with the resource named, even when it is found missing later', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run('lose()');
  await t.until('settledAt(18)');
  await t.run(`${MISSING_CONTENT}; parts.scene.background.set(0); view.invalidate()`);
  await t.until('at("FAILED", 18)');
  expect(await t.run('calls.at(-1)')).toMatchObject({ cause: 'ledger-doubt', detail: 'Texture 7 has no content' });
});

import { expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { BEFORE } from './raw-page.ts';

const open = useBrowser({ webgpu: true });
const READY = "changes.findLast((change) => change.state === 'READY')";
const easel = (start: string) => open({ before: BEFORE, script: `import './raw/easel.js'; ${start}` });

test('what the GPU made comes back without the table, which runs again only when it must, and says so', async () => {
  const t = await easel("easel({ frameloop: 'demand' })");
  await t.until('settledAt(17)');
  const fresh = await t.livePicture();
  await t.run('paint(16, 1, 0, 0); paint(32, 0, 0, 1); pass(2)');
  const painted = await t.livePicture();
  expect(difference(painted, fresh)).toBeGreaterThan(0.1);
  const expectPaintingAt = async (epoch: number) => {
    await t.until(`at('READY', ${epoch}) && !views[0].posterShown`);
    expectSamePicture(await t.livePicture(), painted, 0);
    expect(await t.run(`[${READY}.rebuilt, ${READY}.rolledBackMs]`)).toEqual([undefined, undefined]);
  };

  // One stroke is made in the outage.
  await t.run(`paint(32, 1, 1, 1);
    const off = view.on('state', (state) => state === 'QUIESCED' && (off(), paint(32, 0, 0, 1))); pass(2)`);
  await t.crashGpu();
  await expectPaintingAt(18);
  await t.until("document.querySelectorAll('canvas').length === 1");
  await expectPaintingAt(18);

  await t.run('sceneRecovery.setVisible(false); sceneRecovery.trim()');
  await t.until("at('BLOCKED', 19) && !views[0].context");
  await t.run('sceneRecovery.setVisible(true)');
  await expectPaintingAt(19);

  // A factory that runs again is not stopped by a loss, and one that fails is tried again alone.
  await t.run("hold(); view.remake('brush'); pass(2).then(() => void lose())");
  await t.until("at('RESTORING', 20)");
  await t.run('release()');
  await expectPaintingAt(20);
  await t.run("globalThis.broken = true; view.remake('brush')");
  await t.until("view.state === 'FAILED'");
  await t.run('broken = false; view.retry()');
  await expectPaintingAt(21);
  await t.run("document.querySelector('#view').style.width = '300px'; pass(3)");
  expect(await t.run('runs')).toEqual(['paper', 'brush', 'brush', 'brush']);

  await t.run(
    "document.querySelector('#view').style.width = '320px'; gl.makeXRCompatible().catch(() => {}); void lose()",
  );
  await t.until("view.state === 'READY' && view.epoch > 21");
  expectSamePicture(await t.livePicture(), fresh, 0);
  expect(await t.run(`[${READY}.rebuilt, runs.slice(4), gl.canvas === view.canvas]`)).toEqual([
    true,
    ['paper', 'brush'],
    true,
  ]);
});

test('a `draw` that leaves out frames gets its picture back, and READY tells of content that was rolled back', async () => {
  const t = await easel('globalThis.onlyIfDirty = true; easel()');
  await t.until('settledAt(17)');
  await t.run('paint(16, 1, 0, 0); pass(2)');
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('void lose()');
  await t.until("at('READY', 18)");
  expectSamePicture(await t.livePicture(), before, 0);

  await t.run('onlyIfDirty = false; globalThis.streaming = true; pass(10).then(() => { streaming = false; lose(); })');
  await t.until("at('READY', 19)");
  expect(await t.run(`${READY}.rolledBackMs`)).toBeGreaterThan(0);
  await expect(t.run('easel({ budgetBytes: -1 })')).rejects.toThrow('budgetBytes');
});

test('a WebGPU `draw` that leaves out frames keeps its poster until it draws', async () => {
  const t = await easel(`const draw = (...args) => globalThis.idle || recipes.webgpu.draw(...args);
    mount('webgpu', { draw })`);
  await t.until('settledAt(17)');
  await t.run('globalThis.idle = true; void lose()');
  await t.until("view.epoch === 18 && ['REPLAYING', 'READY'].includes(view.state)");
  expect(await t.run('pass(10).then(() => [view.state, views[0].posterShown])')).toEqual(['REPLAYING', true]);
  await t.run('idle = false');
  await t.until("at('READY', 18)");
});

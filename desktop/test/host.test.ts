// The shipped bridge and the real authority, under real pages.
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type DrillPage, linkRawfiles, ORIGIN, preparePage } from '../src/drill/input.ts';
import { Host } from '../src/host/host.ts';
import { difference, isBlank } from '../src/pictures.ts';
import { removeScratch } from '../src/scratch.ts';
import { until } from '../src/wait.ts';
import { TINY_SCENE } from './support.ts';

const TASK = 'GL-0814';
const FOREIGN = 'https://other.invalid/';
const scratch = mkdtempSync(join(tmpdir(), 'scenerevive-test-'));
const hilog = join(scratch, 'hilog.txt');
let host: Host;
let scene: DrillPage;

/** Tries all three methods, and tells what came of it. */
const FOREIGN_PAGE = `<script>
  const message = JSON.stringify({ protocol: 1, taskId: '${TASK}', documentId: 'other', contextEpoch: 18, state: 'LOST' });
  globalThis.answers = ['hello', 'report', 'checkpoint'].map((method) => {
    try { return RecoveryBridge[method](message); } catch (error) { return error.message; }
  });
  parent.postMessage(answers, '*');
</script>`;
const PLAIN_PAGE = `<meta http-equiv="Content-Security-Policy" content="connect-src 'none'"><script>
  const send = (text) => JSON.parse(RecoveryBridge.report(text));
  const report = (fields) => send(JSON.stringify({ taskId: '${TASK}', contextEpoch: 18, state: 'READY', ...fields }));
  const first = report({ state: 'QUIESCED' });
</script>`;

beforeAll(async () => {
  scene = await preparePage(TINY_SCENE, TASK);
  const files = {
    ...scene.files,
    [FOREIGN]: { text: FOREIGN_PAGE, mimeType: 'text/html' },
    [`${ORIGIN}/plain.html`]: { text: PLAIN_PAGE, mimeType: 'text/html' },
  };
  const rawfileDir = linkRawfiles(scratch, 'page', scene.root);
  host = await Host.start({ rawfileDir, filesDir: scratch, hilog, size: scene.size, files });
});

afterAll(async () => {
  await host?.close();
  removeScratch(scratch);
});

async function open(src = scene.src) {
  const component = await host.open(src, { taskIds: [TASK], rawfileDir: 'page', firstEpoch: 17 });
  onTestFinished(() => component.screen.unmount());
  return component;
}

function ready(component, afterPage = 0) {
  return until('READY', () => {
    const { state, cover, pageEpoch } = component.view();
    return state === 'READY' && cover === 'none' && pageEpoch > afterPage;
  });
}

/** Opens the scene, and waits until the authority holds its poster. */
async function openAtRest() {
  const held = host.stats().checkpointBytes;
  const component = await open();
  await ready(component);
  await until('the poster', () => host.stats().checkpointBytes > held + 1000);
  return component;
}

async function openPlain() {
  const component = await open(`${ORIGIN}/plain.html`);
  await until('the first report', () => component.view().state === 'QUIESCED');
  return component;
}

test("a proxy call is answered within the page's first script, and is still heard in pagehide", async () => {
  const component = await openPlain();
  const { tab } = component.page;
  expect(await tab.evaluate('first')).toMatchObject({ accepted: true, contextEpoch: 18 });
  await expect(tab.evaluate('(0, RecoveryBridge.report)("{}")')).rejects.toThrow(/non-injected/);
  await tab.evaluate(`onpagehide = () => report({ selected: 'leaving' }); location.reload()`);
  await until('the report from pagehide', () => component.trail.some(({ line }) => line.includes('selected=leaving')));
});

test('bad reports from a real page change nothing, and its text stays one line of the log', async () => {
  const component = await openPlain();
  const { tab } = component.page;
  const reasons = await tab.evaluate(`[
    send('nonsense'), send(7), send('x'.repeat(1e6)), send('['.repeat(2000)),
    report({ contextEpoch: -1 }), report({ contextEpoch: 18.5 }), report({ taskId: 'other' }),
  ].map(({ reason }) => reason)`);
  expect(reasons).toEqual([
    'bad-json',
    'not-a-string',
    'too-large',
    'too-deep',
    'bad-field',
    'bad-field',
    'foreign-task',
  ]);
  expect(await tab.evaluate(`send('\\ud800').accepted`)).toBe(false);
  expect(component.view()).toMatchObject({ state: 'QUIESCED', contextEpoch: 18 });

  const selected = '%s%n\n\0椅子';
  expect(await tab.evaluate(`report(${JSON.stringify({ selected, restoreMs: 41.5 })}).accepted`)).toBe(true);
  expect(component.view()).toMatchObject({ state: 'READY', selected, restoreMs: 41.5 });
  const lines = readFileSync(hilog, 'utf8').split('\n');
  expect(lines.filter((line) => line.includes('椅子'))).toEqual([
    expect.stringMatching(/ READY .*%s%n.*椅子.*restoreMs=41.5/),
  ]);
});

test('neither an iframe of another origin nor a page navigated to one can report or read the checkpoint', async () => {
  const component = await openAtRest();
  const { tab } = component.page;
  const before = component.view();
  const denied = Array(3).fill(expect.stringMatching(/Permission Denied|foreign-origin/));
  const fromFrame = await tab.evaluate(`new Promise((resolve) => {
    onmessage = ({ data }) => resolve(data);
    document.body.append(Object.assign(document.createElement('iframe'), { src: '${FOREIGN}' }));
  })`);
  expect(fromFrame).toEqual(denied);
  expect(component.view()).toMatchObject({ state: 'READY', pageEpoch: before.pageEpoch, contextEpoch: 17 });

  await tab.evaluate(`location.href = '${FOREIGN}'`);
  expect(await until('the other page', () => tab.evaluate('globalThis.answers').catch(() => {}))).toEqual(denied);
  expect(component.trail.map(({ name }) => name)).not.toContain('LOST');
});

test('when one render process dies under three components, the visible one comes back and the others wait', async () => {
  const components = [await openAtRest(), await openAtRest(), await openAtRest()];
  const [first, visible, last] = components;
  const pictures = await Promise.all(components.map(async (component) => (await component.picture()).png));
  const epochs = components.map((component) => component.view().pageEpoch);
  expect(isBlank(pictures[1])).toBe(false);
  for (const hidden of [first, last]) {
    hidden.screen.setVisible(false);
    await until('the page to hide', () => hidden.page.tab.evaluate('document.hidden'));
  }

  expect(await host.engine.killRenderProcess()).toBe(1);
  await ready(visible, epochs[1]);
  expect(difference(pictures[1], (await visible.picture()).png)).toBe(0);
  expect([first.page.alive, last.page.alive]).toEqual([false, false]);
  const waiting = await first.picture();
  expect(waiting.covered).toBe(true);
  expect(difference(pictures[0], waiting.png, 0.15)).toBeLessThan(0.1);

  first.screen.setVisible(true);
  await ready(first, epochs[0]);
  expect(difference(pictures[0], (await first.picture()).png)).toBe(0);
  expect([first.view().strikes, visible.view().strikes, last.page.alive]).toEqual([0, 1, false]);
});

test('a hidden page gives its context back after a wait or when memory is short, and returns with its picture', async () => {
  const component = await openAtRest();
  const { png } = await component.picture();
  expect(isBlank(png)).toBe(false);
  const show = (visible) => {
    host.ark.setForeground(visible);
    component.screen.setVisible(visible);
    return until('the page to follow', () => component.page.tab.evaluate(`document.hidden === ${!visible}`));
  };
  for (const [cue, lines] of [
    [() => host.ark.skipTime(4000), ['HIDDEN']],
    [() => host.ark.sendMemoryLevel(2), ['HIDDEN', 'MEMORY']],
  ]) {
    component.trail.length = 0;
    await show(false);
    cue();
    await until('BLOCKED', () => component.view().state === 'BLOCKED');
    await show(true);
    await ready(component);
    const trimmed = ['TRIM', 'QUIESCED', 'BLOCKED', 'VISIBLE', 'RESTORING', 'REPLAYING', 'READY'];
    expect(component.trail.map(({ name }) => name)).toEqual([...lines, ...trimmed]);
    expect(await component.page.tab.evaluate('document.images.length')).toBe(0);
    expect(difference(png, (await component.picture()).png)).toBe(0);
  }
  expect(component.view()).toMatchObject({ contextEpoch: 19, strikes: 0, rejected: 0 });
});

test('a page that dies at every start ends FAILED with its poster, and Retry brings it back', async () => {
  const component = await openAtRest();
  const { png } = await component.picture();
  let kills = 0;
  const kill = () => {
    kills++;
    return host.engine.killRenderProcess();
  };
  const { onResponse } = host.engine;
  host.engine.onResponse = (url) => url.endsWith('.js') && kill();
  await kill();
  await until('FAILED', () => component.view().cover === 'failed');
  host.engine.onResponse = onResponse;
  expect([kills, component.view().cause]).toEqual([4, 'crash-loop']);
  expect(component.screen.html()).toContain('scenerevive-poster');

  expect(component.screen.click('scenerevive-retry')).toBe(true);
  await ready(component);
  expect(difference(png, (await component.picture()).png)).toBeLessThan(0.05);
});

import { cpSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { describe, expect, it, vi } from 'vitest';
import { inPackage } from '../../desktop/src/paths.ts';
import { buildWeb } from '../../web/build.ts';
import { eventually, hilog, ORIGIN, POSTER, posters, show, startApp } from './app.ts';

const names = (events) => events.flatMap((event) => event.trail?.name ?? []);

describe('loading', () => {
  it('loads once, with the proxy already registered and nothing injected', async () => {
    const { page, screen } = await show();
    page.open();
    screen.setVisible(false);
    screen.setVisible(true);
    expect(page.loads).toEqual([`${ORIGIN}/index.html`]);
    expect(page.setup).toEqual({
      proxies: [{ name: 'RecoveryBridge', methods: ['hello', 'report', 'checkpoint'] }],
      scripts: [],
    });
    expect(screen.texts()).toEqual([]);
  });

  it('serves the page’s folder, answers 404 for the rest of its origin, and lets other origins out', async () => {
    const { web } = (await show()).page;
    const module = web.intercept(`${ORIGIN}/${encodeURIComponent('椅 子.mjs')}?v=2`, false);
    expect([module.status, module.mimeType, `${module.body}`]).toEqual([200, 'text/javascript', 'export {}']);
    expect(`${web.intercept(`${ORIGIN}/`, true).body}`).toBe('<canvas>');
    for (const path of ['/missing.js', '/lib', '/../secret.txt', '/..%2Fsecret.txt']) {
      expect(web.intercept(ORIGIN + path, false).status, path).toBe(404);
    }
    expect(web.intercept('https://cdn.example/a.js', false)).toBeNull();
  });

  it('takes a remote page, and answers only its origin', async () => {
    const { page } = await show({}, 'https://shop.example/chair?id=7');
    expect(page.web.intercept(page.loads[0], true)).toBeNull();
    page.open();
    const hello = { protocol: 1, documentId: 'frame' };
    expect(() => page.call('hello', hello, 'https://ads.example/')).toThrow('Permission Denied');
    // ArkWeb's own list cannot tell ports apart.
    expect(page.call('hello', hello, 'https://shop.example:8443/')).toMatchObject({ reason: 'foreign-origin' });
  });

  it.each([
    ['https://shop.example:8443', 'https://shop.example:9443'],
    ['https://shop.example', 'https://shop.example:8443'],
    ['http://shop.example', 'https://shop.example'],
  ])('answers both %s and %s, which share a host, and no third', async (...origins) => {
    const { page } = await show({ origins }, origins[0]);
    const hello = (origin) => page.call('hello', { protocol: 1, documentId: origin }, origin);
    expect(origins.map((origin) => hello(origin).accepted)).toEqual([true, true]);
    expect(hello('https://shop.example:7443').reason).toBe('foreign-origin');
  });

  it('answers a call with no message, or with one that is not text', async () => {
    const { page } = await show();
    for (const args of [[], [7], [{}], [null]]) {
      expect(JSON.parse(page.web.callProxy('RecoveryBridge', 'report', args, page.loads[0])).accepted).toBe(false);
    }
  });

  it('with watch, injects the built guard for the page’s origin only', async () => {
    await buildWeb();
    const { page } = await show({ watch: true }, 'https://shop.example/chair');
    const script = readFileSync(inPackage('web/dist/watch.js'), 'utf8');
    expect(page.setup.scripts).toEqual([{ script, scriptRules: ['https://shop.example'] }]);
  });

  it.each([
    ['taskIds', 'shop/index.html', { taskIds: [] }],
    ['resumeKey', 'shop/index.html', { taskIds: ['a'], resumeKey: '' }],
    ['src', 'ftp://shop.example/', { taskIds: ['a'] }],
  ])('shows and logs a bad %s, and the app lives', async (name, src, options) => {
    const { ark, failures } = await startApp();
    const screen = ark.mount('ReviveWeb', { src, options });
    expect(screen.texts()).toEqual([expect.stringContaining(name)]);
    expect(screen.nodes('Web')).toEqual([]);
    expect(failures.splice(0)).toEqual([expect.stringContaining(name)]);
    screen.unmount();
  });

  it('never loads if it is left before its controller is attached', async () => {
    const { ark, pages } = await startApp();
    ark.mount('ReviveWeb', { src: 'shop/index.html', options: { taskIds: ['a'] } }).unmount();
    await new Promise(setImmediate);
    expect(pages[0].loads).toEqual([]);
  });
});

describe('a dead page', () => {
  it('is covered by its poster until the reloaded page has drawn, and gets its checkpoint', async () => {
    const { page, screen, events } = await show();
    page.open({ selected: 'leg' });
    page.web.renderExited(2);
    expect(posters(screen)).toEqual([POSTER]);
    await eventually(() => expect(page.loads).toHaveLength(2));
    expect(page.begin().checkpoint).toMatchObject({ camera: { yaw: 32 }, selected: 'leg' });
    expect(posters(screen)).toEqual([POSTER]);
    page.report('READY');
    expect([posters(screen), screen.texts()]).toEqual([[], []]);
    expect(events.flatMap((event) => event.incident ?? [])).toMatchObject([
      { cause: 'render-exited', outcome: 'recovered', step: 'reload' },
    ]);
  });

  it.each([
    ['en_US', ['The 3D view has stopped', 'Retry']],
    ['zh_CN', ['3D 画面已停止', '重试']],
  ])('that keeps dying ends with the poster, plain words and Retry, in %s', async (language, texts) => {
    const { ark, page, screen } = await show({}, undefined, { language });
    page.open();
    for (let death = 0; death < 4; death++) {
      page.web.renderExited(2);
      ark.skipTime(2000);
    }
    expect([posters(screen), screen.texts(), page.loads.length]).toEqual([[POSTER], texts, 4]);
    expect(screen.click('scenerevive-retry')).toBe(true);
    expect(page.loads).toHaveLength(5);
  });

  it('is covered only where its view was', async () => {
    const { page, screen } = await show();
    page.open({ area: { x: 0.1, y: 0.25, width: 0.8, height: 0.5 } });
    page.web.renderExited(2);
    const { position, width, height } = Object.fromEntries(screen.nodes('Image')[0].attributes);
    expect([...position, ...width, ...height]).toEqual([{ x: '10.000%', y: '25.000%' }, '80.000%', '50.000%']);
    expect(screen.html()).not.toContain('scenerevive-backdrop');
    page.web.httpError(page.loads[1], 503);
    expect(screen.html()).toContain('scenerevive-backdrop');
  });

  it('is loaded on its route after the app’s death too', async () => {
    const { ark, page, screen } = await show({ resumeKey: 'ann' });
    page.open();
    page.url = `${ORIGIN}/sofas/7`;
    page.web.historyChanged(page.url);
    await eventually(() => expect(JSON.parse(ark.native.stats()).diskJobs).toBe(0));
    const folder = `${ark.system.context().filesDir}/scenerevive`;
    const filesDir = `${folder}-of-the-next-run`;
    cpSync(folder, `${filesDir}/scenerevive`, { recursive: true });
    screen.unmount();
    expect((await show({ resumeKey: 'ann' }, undefined, { filesDir })).page.loads).toEqual([page.url]);
  });

  it('tells its whole story at the level W, which a release build still shows', async () => {
    const { page } = await show();
    page.open();
    const from = hilog().length;
    page.lose();
    page.restore();
    page.web.renderExited(2);
    page.open();
    page.epoch++;
    for (const state of ['QUIESCED', 'BLOCKED', 'READY'])
      page.report(state, { cause: state === 'READY' ? null : 'hidden' });
    const warnings = hilog()
      .slice(from)
      .match(/(?<= W A00f00\/SceneRevive: chair )\w+/g);
    expect(warnings.join(' ')).toBe('LOST QUIESCED RESTORING REPLAYING READY PAGE_DIED DOWN RELOAD RESUME READY');
  });

  it('is loaded again on the route that it had reached', async () => {
    const { page } = await show();
    page.open();
    page.url = `${ORIGIN}/index.html#/sofa/7`;
    page.web.renderExited(2);
    expect(page.loads[1]).toBe(`${ORIGIN}/index.html#/sofa/7`);
  });

  it('is loaded again by the real timer after a back-off', async () => {
    const { page } = await show();
    page.web.renderExited(2);
    page.web.renderExited(2);
    expect(page.loads).toHaveLength(2);
    await eventually(() => expect(page.loads).toHaveLength(3));
  });

  it('waits while it is out of sight, or the app is in the background', async () => {
    const { ark, page, screen } = await show();
    page.open();
    screen.setVisible(false);
    ark.setForeground(false);
    page.web.renderExited(1);
    screen.setVisible(true);
    ark.skipTime(60_000);
    expect(page.loads).toHaveLength(1);
    ark.setForeground(true);
    expect(page.loads).toHaveLength(2);
  });

  it('waits for canReload, also when that throws', async () => {
    const answers = [() => false, () => JSON.parse('{'), () => true];
    const { ark, page, screen, failures } = await show({ canReload: () => answers.shift()() });
    page.open();
    page.web.renderExited(2);
    ark.skipTime(1000);
    expect([page.loads.length, screen.texts()]).toEqual([1, ['The 3D view will be back shortly']]);
    expect(failures.splice(0)).toEqual([expect.stringContaining('canReload failed')]);
    ark.skipTime(1000);
    expect(page.loads).toHaveLength(2);
  });

  it.each([false, true])(
    'is told from a slow one, and a hung one gets a new Web (terminateHung: %s)',
    async (terminateHung) => {
      const { ark, page, pages, screen, names } = await show({ terminateHung });
      page.open();
      page.web.notResponding();
      await new Promise(setImmediate);
      ark.skipTime(25_000);
      expect(screen.texts()).toEqual([]);
      page.hangs = true;
      page.web.notResponding();
      ark.skipTime(20_000);
      if (terminateHung) ark.skipTime(3000);
      expect([page.terminations, screen.nodes('Web'), posters(screen)]).toEqual([Number(terminateHung), [], [POSTER]]);
      ark.skipTime(1000);
      await eventually(() => expect(pages[1].loads).toEqual(page.loads));
      expect(pages[1].begin().checkpoint.camera).toEqual({ yaw: 32 });
      expect(names().filter((name) => /^(DOWN|RECREATE|RELOAD)$/.test(name))).toEqual(['DOWN', 'RECREATE', 'RELOAD']);
    },
  );

  it('whose loadUrl fails in silence ends in Retry, unless the page begins after all', async () => {
    const { ark, page, screen, names } = await show();
    page.open();
    page.hangs = true;
    page.web.renderExited(2);
    for (let second = 0; second < 30; second++) ark.skipTime(1000);
    expect([names().slice(-2), screen.texts().at(-1)]).toEqual([['RELOAD', 'GAVE_UP'], 'Retry']);
    page.web.pageBegin(page.loads[1]);
    expect(screen.texts()).not.toContain('Retry');
  });

  it('after a normal exit is not reloaded by ArkWeb, past canReload or over the page that came back', async () => {
    let allowed = false;
    const { ark, page, screen } = await show({ canReload: () => allowed });
    page.open();
    screen.setVisible(false);
    page.web.renderExited(0);
    screen.setVisible(true);
    ark.skipTime(1000);
    expect(page.loads).toHaveLength(1);
    allowed = true;
    ark.skipTime(1000);
    page.open();
    page.web.renderExited(0);
    ark.skipTime(1000);
    page.open();
    screen.setVisible(false);
    screen.setVisible(true);
    expect([page.loads.length, page.web.blocksLoad(page.url, true)]).toEqual([3, false]);
  });

  it('that could not be loaded says so', async () => {
    const { page, screen } = await show();
    page.web.httpError(page.loads[0], 404);
    expect(screen.texts()).toEqual(['This could not be loaded. Check your connection and try again.', 'Retry']);
  });

  it('that could not be loaded after a redirect keeps its Retry', async () => {
    const { page, screen } = await show({}, 'https://shop.example/chair');
    // ArkWeb tells of the status first, and then begins the server's error page.
    page.web.httpError('https://shop.example/chair/', 503);
    page.web.pageBegin('https://shop.example/chair/');
    page.web.pageEnd('https://shop.example/chair/');
    expect(screen.texts()).toEqual(['This could not be loaded. Check your connection and try again.', 'Retry']);
  });
});

describe('a hidden page', () => {
  /** Runs the app's scripts in a window with this `sceneRecovery`. */
  async function showWith(sceneRecovery) {
    const app = await show();
    app.page.open();
    app.page.onScript = (script) => runInNewContext(script, { window: { sceneRecovery } });
    return app;
  }

  it('is trimmed in the background, and when memory is short', async () => {
    const trim = vi.fn();
    const { ark, screen } = await showWith({ setVisible() {}, dispose() {}, trim });
    ark.setForeground(false);
    ark.skipTime(4000);
    expect(trim).toHaveBeenCalledTimes(1);
    ark.setForeground(true);
    screen.setVisible(false);
    for (const level of [0, 3, 99, -1, 1.5, Number.NaN]) ark.sendMemoryLevel(level);
    ark.skipTime(4000);
    expect(trim).toHaveBeenCalledTimes(1);
    ark.sendMemoryLevel(2);
    expect(trim).toHaveBeenCalledTimes(2);
  });

  it('of a release without trim gets no error', async () => {
    const { ark, events, failures } = await showWith({ setVisible() {}, dispose() {} });
    ark.setForeground(false);
    ark.sendMemoryLevel(1);
    expect([names(events).at(-1), failures]).toEqual(['TRIM', []]);
  });
});

describe('onEvent', () => {
  it('may throw without stopping a recovery', async () => {
    const { page, failures, screen } = await show({ onEvent: () => JSON.parse('{') });
    page.open();
    page.web.renderExited(2);
    expect(page.loads).toHaveLength(2);
    screen.unmount();
    expect(failures.splice(0)).toContainEqual(expect.stringContaining('event failed'));
  });

  it('may release the page, and still gets every event in order', async () => {
    const { ark, loaded } = await startApp();
    const events = [];
    let revivePage = null;
    const onEvent = (event) => {
      events.push(event);
      if (event.trail?.name === 'LOST') revivePage.release();
    };
    const props = { src: 'a.html', options: { taskIds: ['a'], onEvent }, onPage: (given) => (revivePage = given) };
    const { page } = await loaded(ark.mount('ReviveWeb', props));
    page.open();
    page.lose();
    const order = events.flatMap((event) => event.trail?.seq ?? []);
    expect(order).toEqual(order.toSorted((a, b) => a - b));
    expect(names(events)).not.toContain('QUIESCED');
    expect(events.at(-1).summary).toMatchObject({ incidents: 1, abandoned: 1 });
  });
});

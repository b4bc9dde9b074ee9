// What a team needs to ship it: the switch, its own loads and settings, and a Web that is used again.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { describe, expect, it, vi } from 'vitest';
import { inPackage } from '../../desktop/src/paths.ts';
import { docSamples } from '../../scripts/doc-samples.ts';
import { eventually, hilog, ORIGIN, POSTER, posters, show, startApp } from './app.ts';

const SHOP = 'https://shop.example/chair';
const settle = () => new Promise(setImmediate);

/** The docs' sample that defines this struct, changed by `edit`. */
function sample(struct, edit = (text) => text) {
  const texts = docSamples('ets').map((path) => readFileSync(path, 'utf8'));
  mkdirSync(inPackage('.cache/edited-samples'), { recursive: true });
  const path = inPackage(`.cache/edited-samples/${struct}.ets`);
  writeFileSync(path, edit(texts.find((text) => text.includes(`struct ${struct}`))));
  return [path];
}

it('with enabled: false the page is served and told so, and nothing else runs', async () => {
  const { ark, page, screen, names } = await show({ enabled: false, watch: true, resumeKey: 'ann' });
  expect(page.setup).toEqual({ proxies: [], scripts: [{ script: expect.any(String), scriptRules: ['*'] }] });
  expect(runInNewContext(`${page.setup.scripts[0].script};globalThis[Symbol.for('scenerevive.disabled')]`)).toBe(true);
  expect(`${page.web.intercept(`${ORIGIN}/sofa`, true).body}`).toBe('<canvas>');
  page.hangs = true;
  for (const fault of ['notResponding', 'renderExited']) {
    page.web[fault](2);
    ark.skipTime(60_000);
  }
  page.web.httpError(page.loads[0], 500);
  ark.sendMemoryLevel(2);
  expect([page.loads.length, page.scripts, screen.texts()]).toEqual([1, [], []]);
  expect(names()).toEqual(['OPEN', 'DISABLED', 'HIDDEN', 'VISIBLE']);
  expect(JSON.parse(ark.native.stats())).toMatchObject({ diskJobs: 0, deadlines: 0 });
});

describe('prepareLoad', () => {
  const headers = (token) => [{ headerKey: 'Authorization', headerValue: token }];

  it('gives each load its address and headers, and may take its time', async () => {
    const requests = [];
    const prepareLoad = async (request) => {
      const token = `t${requests.push(request)}`;
      await settle();
      return { url: request.url.replace(/(\?.*)?$/, `?token=${token}`), headers: headers(token) };
    };
    const { page } = await show({ prepareLoad }, SHOP);
    page.open();
    page.url = 'https://shop.example/sofa?token=t1';
    page.web.renderExited(2);
    await eventually(() => expect(page.loads).toEqual([`${SHOP}?token=t1`, 'https://shop.example/sofa?token=t2']));
    expect(requests).toEqual([{ url: SHOP }, { url: 'https://shop.example/sofa?token=t1', cause: 'render-exited' }]);
    expect([page.headers, page.begin().checkpoint.camera]).toEqual([{ Authorization: 't2' }, { yaw: 32 }]);
  });

  it.each([
    ['prepareLoad failed', () => Promise.reject(new Error('offline'))],
    ['prepareLoad gave no http', () => ({ url: 'javascript:1' })],
    ['prepareLoad did not answer', () => new Promise(() => {})],
  ])('ends in Retry where %s', async (detail, bad) => {
    const prepareLoad = vi.fn((request) => request);
    const { ark, page, screen, events, failures } = await show({ prepareLoad }, SHOP);
    page.open();
    prepareLoad.mockImplementationOnce(bad);
    page.web.renderExited(2);
    await settle();
    ark.skipTime(30_000);
    expect(events.find(({ trail }) => trail?.name === 'GAVE_UP').trail.line).toContain(detail);
    expect([page.loads.length, failures.splice(0).length]).toEqual([1, Number(detail.endsWith('failed'))]);
    screen.click('scenerevive-retry');
    await eventually(() => expect(page.loads).toEqual([SHOP, SHOP]));
  });
});

it('ReviveWeb passes the app’s settings and handlers on, beside its own', async () => {
  const { ark, loaded } = await startApp({ rawfiles: { 'a.html': 'ours' } });
  const heard = [];
  const script = { script: 'mine', scriptRules: ['*'] };
  const web = {
    userAgent: 'Shop/7',
    zoomAccess: true,
    javaScriptOnDocumentStart: [script],
    onControllerAttached: () => heard.push('attached'),
    onLoadIntercept: ({ data }) => data.getRequestUrl().startsWith('pay:'),
    onInterceptRequest: ({ request }) => void heard.push(request.getRequestUrl()),
    onPageEnd: ({ url }) => heard.push(`end ${url}`),
    onRenderExited: () => heard.push('exited'),
    onTitleReceive: () => {},
  };
  const { page, screen } = await loaded(ark.mount('ReviveWeb', { src: 'a.html', options: { taskIds: ['a'] }, web }));
  const [url] = page.loads;
  expect([page.userAgent, page.setup.scripts, `${page.web.intercept(url, true).body}`]).toEqual([
    'Shop/7',
    [script],
    'ours',
  ]);
  expect([page.web.blocksLoad('pay://order', true), page.web.blocksLoad(url, true)]).toEqual([true, false]);
  const { attributes } = screen.nodes('Web')[0];
  expect([attributes.get('zoomAccess'), attributes.get('onTitleReceive')]).toEqual([[true], [web.onTitleReceive]]);
  page.open();
  page.web.renderExited(2);
  expect([heard, page.loads.length]).toEqual([['attached', url, `end ${url}`, 'exited'], 2]);
});

describe('beside the app’s own Web', () => {
  const missing = (from) =>
    hilog()
      .slice(from)
      .match(/(?<= W .* MISSING_HOOK web=\d+ name=)\w+/g) ?? [];

  it('the docs’ sample recovers a dead page, and misses no hook', async () => {
    const { ark, loaded } = await startApp({ extraFiles: sample('OwnWebPage') });
    const from = hilog().length;
    const { page, screen } = await loaded(ark.mount('OwnWebPage'));
    page.open();
    page.web.renderExited(3);
    expect([posters(screen), page.loads.length, missing(from)]).toEqual([[POSTER], 2, []]);
  });

  it('the log names each forgotten hook before any fault', async () => {
    const forgotten = ['onControllerAttached', 'onRenderExited', 'onVisibleAreaChange'];
    const forget = (text) => text.replace(new RegExp(`^ *\\.(${forgotten.join('|')})\\(.*`, 'gm'), '');
    const { ark } = await startApp({ extraFiles: sample('OwnWebPage', forget) });
    const from = hilog().length;
    const screen = ark.mount('OwnWebPage');
    await settle();
    screen.unmount();
    expect(missing(from)).toEqual(forgotten);
  });

  it('the calls of release 0.1.0 still recover a page', async () => {
    const { ark, loaded } = await startApp({ extraFiles: [inPackage('library/test/ReleasedOwnWeb.ets')] });
    const from = hilog().length;
    const { page, screen } = await loaded(ark.mount('ReleasedOwnWeb'));
    page.open();
    page.url = 'https://shop.example/lamp';
    page.web.renderExited(3);
    expect([posters(screen), page.loads[1], missing(from)]).toEqual([[POSTER], page.url, []]);
  });
});

describe('a Web that is reused', () => {
  const checkpointFiles = (ark) => readdirSync(`${ark.system.context().filesDir}/scenerevive`);
  const written = (ark) => eventually(() => expect(JSON.parse(ark.native.stats()).diskJobs).toBe(0));

  it('under a @ComponentV2 parent shows the next product, with a file and a checkpoint of its own', async () => {
    const { ark, loaded, pages } = await startApp({ extraFiles: sample('Catalogue') });
    const { page, screen } = await loaded(ark.mount('Catalogue'));
    page.open();
    await written(ark);
    const [sofaFile] = checkpointFiles(ark);
    screen.click('next');
    await eventually(() =>
      expect(page.loads).toEqual([`${ORIGIN}/index.html?id=sofa`, `${ORIGIN}/index.html?id=lamp`]),
    );
    expect(page.report('LOST').reason).toBe('stale-page');
    expect(page.begin()).toMatchObject({ resumed: false, contextEpoch: 1 });
    page.open();
    await written(ark);
    expect([pages.length, checkpointFiles(ark)]).toEqual([1, [expect.not.stringContaining(sofaFile)]]);
    page.web.renderExited(2);
    expect([page.loads[2], page.begin().resumed]).toEqual([page.loads[1], true]);
  });

  it('after it was rendered out of sight and died there, loads the next product and stays hidden', async () => {
    const { page, screen, revivePage, events } = await show({}, 'shop/index.html#/sofa');
    screen.setVisible(false);
    page.open();
    page.web.renderExited(1);
    expect(() => revivePage.show('ftp://shop.example/')).toThrow('src');
    revivePage.show('shop/index.html#/lamp', 'ann/lamp');
    page.web.historyChanged(page.url);
    await eventually(() => expect(page.loads[1]).toBe(`${ORIGIN}/index.html#/lamp`));
    expect([page.begin().resumed, posters(screen)]).toEqual([false, []]);
    expect(page.scripts.at(-1)).toContain('setVisible(false)');
    expect(events.flatMap((event) => event.summary ?? [])).toMatchObject([{ deaths: 1 }]);
  });

  it('leaves an error page for the next product on a hash route', async () => {
    const { page, revivePage } = await show({}, `${SHOP}#/sofa`);
    page.web.pageBegin(page.url);
    revivePage.show(`${SHOP}#/lamp`);
    // Chromium's error page has an origin of its own, so it cannot take the page's URL.
    const history = {
      replaceState() {
        throw new Error('SecurityError');
      },
    };
    const location = { replace: vi.fn() };
    runInNewContext(page.scripts.at(-1), { history, location });
    expect(location.replace.mock.calls).toEqual([[`${SHOP}#/lamp`]]);
  });

  it('with watch refuses an origin that its script does not run in', async () => {
    const { revivePage } = await show({ watch: true }, SHOP);
    expect(() => revivePage.show('https://other.example/')).toThrow('origins');
  });

  it('takes options whose values are behind getters, as in an @ObservedV2 class', async () => {
    const { ark, loaded } = await startApp();
    class Options {
      __ob_taskIds = ['traced'];
      get taskIds() {
        return this.__ob_taskIds;
      }
    }
    const { page } = await loaded(ark.mount('ReviveWeb', { src: SHOP, options: new Options() }));
    expect(page.begin().taskId).toBe('traced');
  });
});

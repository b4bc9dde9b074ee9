// A bundled page's files, as ArkWeb delivers them.
import { describe, expect, it } from 'vitest';
import { buildWatchScript } from '../../desktop/src/rawfiles.ts';
import { startApp } from './app.ts';

const ORIGIN = 'https://scenerevive.invalid';
const SHOP = {
  'shop/index.html': '<shop>',
  'shop/help.html': '<help>',
  'shop/assets/main.js': 'main',
  'shop/film.mp4': '0123456789',
  'shop/empty.bin': '',
};
const APPS = {
  'the only HAP': { rawfiles: SHOP },
  'one of two HAPs': { rawfiles: SHOP, modules: [{ name: 'pay', type: 'FEATURE' }] },
  'another HAP': {
    modules: [
      { name: 'shop', type: 'FEATURE', rawfiles: SHOP },
      { name: 'pay', type: 'FEATURE' },
    ],
  },
  'an HSP': {
    modules: [
      { name: 'shop', type: 'SHARED', rawfiles: SHOP, hasHar: true },
      { name: 'ui', type: 'SHARED' },
    ],
  },
};

async function show(appOptions, src = 'shop/index.html', options = {}) {
  const { ark, loaded } = await startApp(appOptions);
  const { page } = await loaded(ark.mount('ReviveWeb', { src, options: { taskIds: ['chair'], ...options } }));
  const get = (path, isMainFrame = false, headers = {}) => {
    const {
      status,
      body,
      headers: answered,
    } = page.web.intercept(new URL(path, page.loads[0]).href, isMainFrame, headers);
    return [status, `${body}`, answered['Content-Range']].join(' ').trim();
  };
  return { page, get };
}

describe('a single-page app', () => {
  it('is served at its routes, while a missing asset stays a 404', async () => {
    const { get } = await show({ rawfiles: SHOP });
    for (const route of ['/sofa', '/sofa/', '/sofa/2.5-seater?size=3', '/assets', '/js']) {
      expect([get(route, true), get(route)], route).toEqual(['200 <shop>', '404 Not Found']);
    }
    expect(get('/help.html', true)).toBe('200 <help>');
    for (const file of ['/sofa.glb', '/sofa.html']) expect(get(file, true)).toBe('404 Not Found');
  });

  it('comes back on a route that looks like a file, and finds its relative URLs there', async () => {
    const { page, get } = await show({ rawfiles: SHOP });
    page.open();
    page.url = `${ORIGIN}/sofas/7.html`;
    page.web.historyChanged(`${ORIGIN}/an-iframe.html`);
    page.web.renderExited(2);
    expect([page.loads[1], get(page.loads[1], true)]).toEqual([page.url, '200 <shop>']);
    expect([get('/sofas/assets/main.js'), get('/sofas/assets/gone.js')]).toEqual(['200 main', '404 Not Found']);
    get('/help.html', true);
    expect(get('/sofas/assets/main.js')).toBe('404 Not Found');
  });

  it('is served at a route whose encoded text names no file, and finds its relative URLs there', async () => {
    const { get } = await show({ rawfiles: SHOP });
    for (const route of ['/search/a%2Fb', '/search/%C9%B3%B7%A2', '/search/a%5Cb', '/search/..%2Fhelp']) {
      expect([get(route, true), get('/search/assets/main.js'), get(route)], route).toEqual([
        '200 <shop>',
        '200 main',
        '404 Not Found',
      ]);
    }
  });

  it('may start at a route', async () => {
    const atRoute = await show({ rawfiles: SHOP }, 'https://shop.example/sofa/7', { rawfileDir: 'shop' });
    expect(atRoute.get('', true)).toBe('200 <shop>');
  });

  it('whose page is missing is a 404', async () => {
    expect((await show({ rawfiles: SHOP }, 'shop/gone.html')).get('', true)).toBe('404 Not Found');
  });
});

describe.each(Object.keys(APPS))('a page in %s', (name) => {
  it('gets its files, their ranges and the watch script', async () => {
    await buildWatchScript();
    const { page, get } = await show(APPS[name], undefined, { watch: true });
    expect(page.setup.scripts[0].script).toContain('getContext');
    expect([get('/', true), get('/assets/main.js'), get('/empty.bin'), get('/gone.js')]).toEqual([
      '200 <shop>',
      '200 main',
      '200',
      '404 Not Found',
    ]);
    for (const [range, answer] of Object.entries({
      '0-': '206 0123456789 bytes 0-9/10',
      '7-': '206 789 bytes 7-9/10',
      '2-4': '206 234 bytes 2-4/10',
      '8-99': '206 89 bytes 8-9/10',
      '-3': '206 789 bytes 7-9/10',
      '10-': '416  bytes */10',
      '0-1,4-5': '200 0123456789',
    })) {
      expect(get('/film.mp4', false, { Range: `bytes=${range}` }), range).toBe(answer);
    }
  });
});

it('a large model in an HSP arrives whole, and a long film in parts', async () => {
  const bytes = Buffer.from(Uint32Array.from({ length: 1_200_001 }, (_, index) => index).buffer);
  const rawfiles = { 'shop/sofa.glb': bytes, 'shop/film.mp4': bytes };
  const { web } = (await show({ modules: [{ name: 'shop', type: 'SHARED', rawfiles }] })).page;
  expect(web.intercept(`${ORIGIN}/sofa.glb`, false).body.equals(bytes)).toBe(true);
  const film = web.intercept(`${ORIGIN}/film.mp4`, false, { range: 'bytes=5-' });
  expect(film.headers['Content-Range']).toBe('bytes 5-4194308/4800004');
  expect(film.body.equals(bytes.subarray(5, 4_194_309))).toBe(true);
});

// A shop's page in the app, on a real browser: what only ArkWeb's engine can show.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Host } from '../src/host/host.ts';
import { buildWatchScript } from '../src/rawfiles.ts';
import { removeScratch } from '../src/scratch.ts';
import { until } from '../src/wait.ts';

const scratch = mkdtempSync(join(tmpdir(), 'scenerevive-test-'));
const FILES = {
  'index.html': `<!doctype html><body style="margin:0;height:2000px">
    <canvas width="200" height="100" style="position:absolute;left:40px;top:120px"></canvas><script src="./main.js"></script>`,
  // Red, with a blue left half.
  'main.js': `const gl = document.querySelector('canvas').getContext('webgl2');
    gl.enable(gl.SCISSOR_TEST);
    (function draw() {
      for (const [width, red] of [[200, 1], [100, 0]]) {
        gl.scissor(0, 0, width, 100);
        gl.clearColor(red, 0, 1 - red, 1);
        gl.clear(gl.COLOR_BUFFER_BIT);
      }
      requestAnimationFrame(draw);
    })();`,
  'sw.js': '',
  'film.mp4': '0123456789',
};
let host: Host;

beforeAll(async () => {
  mkdirSync(join(scratch, 'shop'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(scratch, 'shop', name), text);
  await buildWatchScript();
  host = await Host.start({ rawfileDir: scratch, filesDir: scratch, size: { width: 320, height: 240 } });
});

afterAll(async () => {
  await host?.close();
  removeScratch(scratch);
});

async function open(src, options) {
  const component = await host.open(src, { taskIds: ['sofa'], ...options });
  onTestFinished(() => component.screen.unmount());
  return component;
}

function ready(component, afterPage = 0) {
  return until('READY', () => component.view().state === 'READY' && component.view().pageEpoch > afterPage);
}

function colours(png, points) {
  const { data, width } = PNG.sync.read(png);
  const channel = (x, y, index) => Math.round(data[(y * width + x) * 4 + index] / 255);
  return points.map(([x, y]) => [0, 1, 2].map((index) => channel(x, y, index)).join(''));
}

test('a page on a route is covered where its view was, and comes back there after a kill and after an endless script', async () => {
  const incidents = [];
  let mayReload = false;
  const onEvent = ({ incident }) => incident && incidents.push(incident);
  const component = await open('shop/index.html', { watch: true, canReload: () => mayReload, onEvent });
  await ready(component);
  await until('the poster', () => host.stats().checkpointBytes > 100);
  await component.page.tab.evaluate(`history.pushState(null, '', '/sofas/7#fabric');
    new Promise((resolve) => { onscrollend = () => setTimeout(resolve); scrollTo(0, 80); })`);
  const aroundTheEdges = [
    [43, 43],
    [236, 43],
    [236, 90],
    [36, 43],
    [244, 43],
    [43, 36],
    [43, 144],
  ];
  const live = colours((await component.picture()).png, aroundTheEdges);
  expect(live).toEqual(['001', '100', '100', '111', '111', '111', '111']);

  await host.engine.killRenderProcess();
  await until('the cover', () => component.view().cover === 'held');
  const { png } = await component.picture();
  expect(colours(png, aroundTheEdges)).toEqual(live);
  mayReload = true;
  host.ark.skipTime(1000);
  await ready(component);
  const renderer = expect.stringMatching(/\w{4}/);
  expect(incidents).toMatchObject([{ scene: '/sofas/7', renderer, cause: 'render-exited', detail: 'killed' }]);

  const { pageEpoch } = component.view();
  const hung = component.page;
  const began = new Promise((resolve) => (host.engine.onConsole = (text) => text === 'endless' && resolve(text)));
  hung.tab.evaluate(`console.log('endless'); for (;;);`).catch(() => {});
  await began;
  hung.component.notResponding();
  host.ark.skipTime(20_000);
  await ready(component, pageEpoch);
  expect(component.page).not.toBe(hung);
  expect(await component.page.tab.evaluate('location.pathname + location.hash')).toBe('/sofas/7#fabric');
  const { scrollY } = await component.page.tab.evaluate('({ scrollY })');
  await until('the picture', async () => colours((await component.picture()).png, [[43, 123 - scrollY]])[0] === '001');
});

test('under a real origin a bundled page gets ranges, and no service worker from the network', async () => {
  const asked = [];
  const server = createServer((request, reply) => {
    asked.push(`${request.url} ${request.headers.authorization} ${request.headers['user-agent']}`);
    reply.setHeader('Content-Type', request.url.endsWith('.js') ? 'text/javascript' : 'text/html').end('');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const src = `http://127.0.0.1:${server.address().port}/`;

  const { page } = await open(src, { rawfileDir: 'shop' });
  await until('the page', () => page.tab.evaluate('typeof gl === "object"').catch(() => false));
  const range = `fetch('film.mp4', { headers: { Range: 'bytes=2-4' } }).then(async (it) => [it.status, await it.text()])`;
  expect(await page.tab.evaluate(range)).toEqual([206, '234']);
  const register = `navigator.serviceWorker.register('sw.js').then(() => 'registered', (error) => error.name)`;
  expect([await page.tab.evaluate(register), asked]).toEqual(['SecurityError', []]);

  const prepareLoad = ({ url }) => ({ url, headers: [{ headerKey: 'Authorization', headerValue: 'fresh' }] });
  const screen = host.ark.mount('ReviveWeb', {
    src,
    options: { taskIds: ['a'], prepareLoad },
    web: { userAgent: 'Shop/7' },
  });
  onTestFinished(() => screen.unmount());
  expect(await until('the request', () => asked[0])).toBe('/ fresh Shop/7');
});

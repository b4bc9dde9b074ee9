// Frames under `watch`, with the shipped bridge and the real authority.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Host } from '../src/host/host.ts';
import { difference, isBlank } from '../src/pictures.ts';
import { buildWatchScript } from '../src/rawfiles.ts';
import { until } from '../src/wait.ts';
import { folderWith, paintedPage } from './support.ts';

// One site, so that they share a render process, as all frames do on a phone.
const [SHOP, GAME, ADS] = ['shop', 'game', 'ads'].map((name) => `https://${name}.example.test`);
const html = (text) => ({ text, mimeType: 'text/html' });
const FRAME = paintedPage('onmessage = ({ data }) => top.postMessage(data, "*");');
const MAIN = paintedPage(`
  const heard = [];
  onmessage = ({ data }) => heard.push(data);
  const shadow = document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'open' });
  const add = (parent, fields) => parent.appendChild(Object.assign(document.createElement('iframe'), { width: 110, height: 90 }, fields));`);

test("frames of the app's origins are views that come and go alone, recover, and hear the app", async () => {
  await buildWatchScript();
  const folder = folderWith();
  const files = { [`${SHOP}/`]: html(MAIN), [`${GAME}/`]: html(FRAME), [`${ADS}/`]: html(FRAME) };
  const size = { width: 400, height: 320 };
  const host = await Host.start({ rawfileDir: join(folder, 'none'), filesDir: folder, size, files });
  onTestFinished(() => host.close());
  const component = await host.open(`${SHOP}/`, { taskIds: ['a', 'b', 'c', 'd'], origins: [SHOP, GAME], watch: true });
  const run = (script) => component.page.tab.evaluate(`void (${script})`);
  const lines = () => component.trail.map(({ line }) => line);
  const logged = (...patterns) =>
    until(patterns.join(', '), () => patterns.every((it) => lines().some((line) => line.includes(it))), 15_000).catch(
      (error) => Promise.reject(new Error([error.message, ...lines()].join('\n'))),
    );

  await logged('a READY page=1 epoch=1');
  await run(`add(document.body, { src: '${ADS}/' }), window.game = add(shadow, { src: '${GAME}/' })`);
  await logged('b READY page=1 epoch=1');
  await run(`window.inline = add(document.body, { srcdoc: ${JSON.stringify(FRAME)} })`);
  await logged('c READY page=1 epoch=1');
  await run(`game.src = '${GAME}/'`);
  await logged('b RELEASED page=1 epoch=1', 'b READY page=1 epoch=2');
  expect(lines().filter((line) => /^d |RETIRED|REJECT/.test(line))).toEqual([]);

  await run('document.querySelector("iframe").remove()');
  const { png } = await component.picture();
  await host.engine.crashGpu();
  await logged('a READY page=1 epoch=2', 'b READY page=1 epoch=3', 'c READY page=1 epoch=2');
  expect([isBlank(png), difference(png, (await component.picture()).png)]).toEqual([false, 0]);

  component.screen.setVisible(false);
  await until('the page to hide', () => component.page.tab.evaluate('document.hidden'));
  host.ark.sendMemoryLevel(2);
  await logged('b BLOCKED', 'c BLOCKED');
  component.screen.setVisible(true);
  await logged('b READY page=1 epoch=4', 'c READY page=1 epoch=3');
  await run('inline.remove()');
  await logged('c RELEASED');
  expect(await component.page.tab.evaluate('heard')).toEqual([]);
  expect(lines().filter((line) => /RETIRED|REJECT/.test(line))).toEqual([]);
});

// An app on the desktop host, in a process of its own that a force-stop can kill. It is the demo app, or with `page` a
// customer's, which only shows that folder in a ReviveWeb.
import { readFileSync } from 'node:fs';
import { linkRawfiles } from '../../../desktop/src/drill/input.ts';
import { Host } from '../../../desktop/src/host/host.ts';
import { HEALTHY_MS } from '../../../web/src/generated/wire.ts';

const { folder, hilog, viewer, page, size, args = [] } = JSON.parse(process.argv[2]);
const profile = `${folder}/profile`;
const { ark, engine } = await Host.start({
  rawfileDir: linkRawfiles(`${folder}/${process.pid}`, 'viewer', page ?? viewer),
  filesDir: `${folder}/files`,
  profile,
  hilog,
  size,
  crashBlocking: true,
  args: ['--remote-debugging-port=0', ...args],
});
let screen = null;

const methods = {
  start(want) {
    ark.setForeground(true);
    if (!page) return void ark.launch(want);
    const options = { taskIds: ['product'], resumeKey: 'shopper', rawfileDir: 'viewer' };
    screen ??= ark.mount('ReviveWeb', { src: 'https://shop.scenerevive.invalid/', options });
    screen.setVisible(true);
  },
  home() {
    ark.setForeground(false);
    screen?.setVisible(false);
  },
  devtoolsPort: () => Number.parseInt(readFileSync(`${profile}/DevToolsActivePort`, 'utf8'), 10),
  async screenshot() {
    return (await engine.pages[0].tab.session.send('Page.captureScreenshot', { format: 'jpeg' })).data;
  },
};

// The drill must wait half a minute between two deaths. Here the authority's clock makes that five seconds.
let readyMs = 0;
setInterval(() => {
  const sinceDeath = readFileSync(hilog, 'utf8').split(' DOWN ').slice(1).at(-1) ?? '';
  readyMs = sinceDeath.includes(' READY ') && !sinceDeath.includes(' HEALTHY ') ? readyMs + 500 : 0;
  if (readyMs === 5000) ark.skipTime(HEALTHY_MS);
}, 500);

process.on('message', async ({ method, want }) => process.send({ value: await methods[method](want) }));
process.on('disconnect', () => process.exit());
process.send('started');

// The real demo app on the desktop host, in a process of its own that a force-stop can kill.
import { linkRawfiles } from '../../../desktop/src/drill/input.ts';
import { Host } from '../../../desktop/src/host/host.ts';

const [folder, viewer, hilog] = process.argv.slice(2);
const started = Host.start({
  rawfileDir: linkRawfiles(`${folder}/${process.pid}`, 'viewer', viewer),
  filesDir: `${folder}/files`,
  profile: `${folder}/${process.pid}/profile`,
  hilog,
  size: { width: 160, height: 120 },
});

const methods = {
  start({ ark }, want) {
    ark.setForeground(true);
    ark.launch(want);
  },
  home: ({ ark }) => ark.setForeground(false),
  async screenshot({ engine }) {
    return (await engine.pages[0].tab.session.send('Page.captureScreenshot', { format: 'jpeg' })).data;
  },
};

process.on('message', async ({ method, want }) => process.send({ value: await methods[method](await started, want) }));
process.on('disconnect', () => process.exit());

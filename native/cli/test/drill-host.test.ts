// `scenerevive drill` on real apps, through a stand-in hdc that forwards to a real browser's DevTools.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bundle } from '../../../desktop/src/drill/bundle.ts';
import { inPackage } from '../../../desktop/src/paths.ts';
import { isBlank } from '../../../desktop/src/pictures.ts';
import { builtViewer } from '../../../desktop/src/rawfiles.ts';
import { folderWith } from '../../../desktop/test/support.ts';
import { startPhone } from './phone.ts';

const { ROUNDS } = process.env;
const SHOP = ['--bundle', 'com.example.shop'];
const TINY = { width: 160, height: 120 };

function hostedApp(settings) {
  return ({ folder, hilog }) => {
    let running = null;
    function launch() {
      const args = [JSON.stringify({ folder, hilog, ...settings })];
      const options = { execArgv: ['--import', 'tsx'], stdio: ['ignore', 'pipe', 'inherit', 'ipc'] };
      const child = fork(inPackage('native/cli/test/hosted-app.ts'), args, options);
      // The browser holds the app's standard output, so that closes only once the profile is free.
      child.stdout.resume();
      return { child, started: once(child, 'message'), ended: once(child, 'close') };
    }
    async function call(method, want) {
      const { child, started } = running;
      await started;
      child.send({ method, want });
      return (await once(child, 'message'))[0].value;
    }
    return {
      start(want) {
        running ??= launch();
        return call('start', want);
      },
      home: () => running && call('home'),
      devtoolsPort: (pid) => running?.child.pid === pid && call('devtoolsPort'),
      screenshot: async () => Buffer.from(await call('screenshot'), 'base64'),
      async kill() {
        running?.child.kill('SIGKILL');
        await running?.ended;
        running = null;
      },
    };
  };
}

async function drill(phone, ...args) {
  const { code, stdout, stderr } = await phone.drill(...args);
  expect(code, stderr).not.toBe(2);
  expect([...phone.forwards.keys()]).toEqual([]);
  return { code, text: stdout + stderr, ...JSON.parse(phone.read('audit.json')) };
}

it('holds on the configurator, which has no fault code, and tells of the engine', { timeout: 300_000 }, async () => {
  const page = folderWith();
  execFileSync(process.execPath, [inPackage('examples/configurator/build.js'), page]);
  const phone = await startPhone(hostedApp({ page, size: { width: 320, height: 480 } }), { bundle: SHOP[1] });
  const act = inPackage('examples/configurator/act.js');
  const result = await drill(phone, ...SHOP, '--act', act, '--rounds', '1', '--faults', 'lose');
  expect(result.code, result.text).toBe(0);

  const { engine, frameTime, rounds } = result.drill;
  expect(rounds.map(({ fault }) => fault)).toEqual(['lose', 'background', 'gpu-crash', 'render-kill', 'app-kill']);
  for (const round of rounds)
    expect(round).toMatchObject({ compared: true, live: true, restoreMs: expect.any(Number) });
  expect(engine).toMatchObject({ arkWeb: null, gpuProcess: true, privateFileSystem: true });
  expect(engine.chromium).toMatch(/^\d+\./);
  expect(result.text).toContain(engine.renderer);
  for (const { cpuMs } of [frameTime.withGuard, frameTime.withoutGuard]) expect(cpuMs).toBeGreaterThan(0);
  expect(result.notes.map(({ code }) => code)).toEqual(['not-released']);
  expect(isBlank(readFileSync(join(phone.out, 'round-5-after.png')))).toBe(false);
  // A second strike would have lowered the quality.
  expect(phone.read('hilog.txt')).toMatch(/cause=render-exited strikes=1.*HEALTHY.*cause=app-killed strikes=1/s);
});

it.runIf(process.env.SCENEREVIVE_PLANTED)(
  'finds each planted fault, where a GPU crash ends the app',
  { timeout: 300_000 },
  async () => {
    const contents = "import './examples/three/main.js'; history.replaceState(null, '', '/');";
    const { text } = await bundle(inPackage(), { stdin: { contents, resolveDir: inPackage() } });
    const page = folderWith({ 'main.js': text, 'index.html': readFileSync(inPackage('examples/three/index.html')) });
    const args = ['--in-process-gpu', '--user-agent=Mozilla/5.0 Chrome/114.0.0.0 ArkWeb/4.1.6.1 Mobile'];
    const phone = await startPhone(hostedApp({ page, size: TINY, args }), { bundle: SHOP[1] });
    const act = inPackage('native/cli/test/planted-act.js');
    const result = await drill(phone, ...SHOP, '--act', act, '--rounds', '2', '--faults', 'lose');
    expect(result.code, result.text).toBe(1);

    expect(result.drill.engine).toMatchObject({ arkWeb: '4.1.6.1', gpuProcess: false });
    const lostPlace = /camera was lost.*pixels changed.*was at \S+\/sofa, and came back at/;
    expect(result.drill.rounds.map(({ fault, problems }) => `${fault}: ${problems.join('; ')}`)).toEqual(
      [
        /^lose: leaked resize listener \+1; [\d.]+% of the pixels changed$/,
        /^lose: a poster or another image still covers the view; the picture is not live/,
        /^background: the view is blank/,
        lostPlace,
        lostPlace,
        // What was planted has died with its page.
        /^app-kill: $/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(phone.read('report.html')).toContain('src="round-2-after.png"');
  },
);

// By hand: `ROUNDS=30 npx vitest run native/cli/test/drill-host.test.ts -t demo`.
it.runIf(ROUNDS)(
  'drills the demo app, and starts it anew for a second GPU crash',
  { timeout: 600_000 + ROUNDS * 20_000 },
  async () => {
    const phone = await startPhone(hostedApp({ viewer: await builtViewer('debug'), size: TINY }));
    const result = await drill(
      phone,
      '--rounds',
      ROUNDS,
      '--faults',
      'gpu-crash,lose-in-parse,gpu-crash,lose-in-upload',
    );
    expect([result.code, result.notes], result.text).toEqual([0, []]);
    expect(result.summary.processes).toBe(1 + Math.ceil(ROUNDS / 2));
    expect(phone.read('hilog.txt')).toMatch(/HIDDEN.*VISIBLE.*HEALTHY.*BOOT.*RESUME.*camera=kept.*PAGE_RELEASED/s);
    for (const name of ['1-start', '2-rounds', '3-back', '4-restart']) {
      // A blank screen would make a much smaller JPEG.
      expect(readFileSync(join(phone.out, `${name}.jpeg`)).length, name).toBeGreaterThan(3000);
      expect(phone.read('report.html')).toContain(`src="${name}.jpeg"`);
    }
    expect((await phone.run('audit', join(phone.out, 'hilog.txt'))).code).toBe(0);
  },
);

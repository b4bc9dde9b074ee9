// The shipped ArkTS on the real authority, with pages that the test plays in place of a browser.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { startArk } from '../../desktop/src/ark/index.ts';
import { buildNative } from '../../desktop/src/native.ts';

export const POSTER = 'data:image/jpeg;base64,/9j/AAAA';

const scratch = mkdtempSync(join(tmpdir(), 'scenerevive-arkts-'));
process.env.SCENEREVIVE_HILOG = join(scratch, 'hilog.txt');
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export const hilog = () => readFileSync(process.env.SCENEREVIVE_HILOG, { encoding: 'utf8', flag: 'a+' });
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

class PlayedPage {
  loads = [];
  scripts = [];
  hangs = false;
  terminations = 0;

  constructor(web) {
    this.web = web;
  }

  setUserAgent(userAgent) {
    this.userAgent = userAgent;
  }
  loadUrl(url, headers) {
    if (this.web.blocksLoad(url, true)) return;
    this.loads.push(url);
    this.headers = headers;
    this.url = url;
    this.setup = this.web.documentSetup();
  }
  getUrl() {
    return this.url;
  }
  runJavaScript(script) {
    this.scripts.push(script);
    this.onScript?.(script);
    return this.hangs ? new Promise(() => {}) : Promise.resolve('null');
  }
  terminateRenderProcess() {
    return ++this.terminations > 0;
  }
  onActive() {}
  onInactive() {}
  close() {}

  call(method, message, frameUrl = this.loads.at(-1)) {
    return JSON.parse(this.web.callProxy('RecoveryBridge', method, [JSON.stringify(message)], frameUrl));
  }

  /** A new document says hello. */
  begin() {
    this.web.pageBegin(this.loads.at(-1));
    this.welcome = this.call('hello', { protocol: 1, documentId: crypto.randomUUID() });
    this.epoch = this.welcome.contextEpoch;
    this.web.pageEnd(this.loads.at(-1));
    return this.welcome;
  }

  report(state, fields = {}) {
    const { taskId, pageEpoch } = this.welcome;
    return this.call('report', { taskId, pageEpoch, contextEpoch: this.epoch, state, ...fields });
  }

  /** Opens, draws and leaves a checkpoint with a poster. */
  open(fields = {}) {
    const { taskId, pageEpoch } = this.begin();
    expect(this.report('READY', fields).accepted).toBe(true);
    expect(this.call('checkpoint', { taskId, pageEpoch, camera: { yaw: 32 }, poster: POSTER }).accepted).toBe(true);
  }

  lose() {
    this.epoch++;
    this.report('LOST', { cause: 'context-lost' });
    this.report('QUIESCED');
  }

  restore(fields = {}) {
    this.report('RESTORING');
    this.report('REPLAYING');
    return this.report('READY', { restoreMs: 412.4, leakDelta: 0, step: 'fresh-canvas', ...fields });
  }
}

/** After the test its screens are left, and nothing may remain: no native state, listener, proxy or logged failure. */
export async function startApp({ rawfiles = {}, modules = [], ...options } = {}) {
  const folder = mkdtempSync(join(scratch, 'app-'));
  const writeRawfiles = (module, files) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, module, name)), { recursive: true });
      writeFileSync(join(folder, module, name), text);
    }
    return join(folder, module);
  };
  const [pages, screens, failures] = [[], [], []];
  const ark = await startArk({
    engine: { open: async (web) => pages[pages.push(new PlayedPage(web)) - 1] },
    nativeLibrary: buildNative().library,
    rawfileDir: writeRawfiles('entry', rawfiles),
    modules: modules.map((module) => ({ ...module, rawfileDir: writeRawfiles(module.name, module.rawfiles ?? {}) })),
    filesDir: join(folder, 'files'),
    log: (line) => failures.push(line),
    ...options,
  });

  onTestFinished(async () => {
    for (const screen of screens) screen.unmount();
    await eventually(() => expect(Object.entries(JSON.parse(ark.native.stats())).filter(([, n]) => n > 0)).toEqual([]));
    expect([ark.system.appStateListeners.size, ark.system.environmentListeners.size]).toEqual([0, 0]);
    expect(pages.flatMap((page) => page.web.proxyNames)).toEqual([]);
    expect(ark.system.modules.flatMap((module) => [...module.openFiles.keys()])).toEqual([]);
    expect(failures).toEqual([]);
  });

  /** Waits until the screen's Web has been given its page. */
  async function loaded(screen) {
    screens.push(screen);
    const page = pages.at(-1);
    await eventually(() => expect(page.loads).not.toEqual([]));
    return { screen, page };
  }
  return { ark, pages, failures, loaded };
}

export const ORIGIN = 'https://scenerevive.invalid';
const RAWFILES = {
  'shop/index.html': '<canvas>',
  'shop/椅 子.mjs': 'export {}',
  'shop/lib/a.js': '',
  'secret.txt': 's',
};

/** An app with one `ReviveWeb`. */
export async function show(options = {}, src = 'shop/index.html', appOptions = {}) {
  const app = await startApp({ rawfiles: RAWFILES, ...appOptions });
  const events = [];
  let revivePage = null;
  const props = {
    src,
    options: { taskIds: ['chair'], onEvent: (event) => events.push(event), ...options },
    onPage: (given) => (revivePage = given),
  };
  const shown = await app.loaded(app.ark.mount('ReviveWeb', props));
  return { ...app, ...shown, events, revivePage, names: () => events.flatMap((event) => event.trail?.name ?? []) };
}

export const posters = (screen) => screen.nodes('Image').map((image) => image.args[0]);

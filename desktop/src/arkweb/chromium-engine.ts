import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { InterceptedResponse, WebComponent, WebEngine, WebPeer } from '../ark/engine.ts';
import { type BrowserOptions, browserCommand } from '../browser-command.ts';
import { removeScratch } from '../scratch.ts';
import { DevTools } from './devtools.ts';
import { ResponseRelay } from './response-relay.ts';
import { type Size, Tab } from './tab.ts';
import { WebPage } from './web-page.ts';

export type ExtraFile = { mimeType: string } & ({ path: string } | { text: string });

export interface EngineOptions extends BrowserOptions {
  /** The size of each Web component, in CSS pixels. */
  size: Size;
  /** Scripts for each main frame that run before the app's own document-start scripts. */
  startScripts?: string[];
  /** The folder of the browser's profile, which is then kept. By default a temporary one, which is removed. */
  profile?: string;
  /** Files that are served beside the app's rawfiles, by their URL. */
  files?: Record<string, ExtraFile>;
}

const UNWANTED_FEATURES = [
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
  'Translate',
  // These start a render process for the address bar.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // These would show a dead page's last frame, and lose the calls that a page makes in pagehide.
  'PaintHolding',
  'RenderDocument',
];
const QUIET_FLAGS = [
  '--headless',
  '--no-startup-window',
  '--no-first-run',
  '--disable-breakpad',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-sync',
  '--force-color-profile=srgb',
  '--hide-scrollbars',
  '--mute-audio',
  '--password-store=basic',
  '--use-mock-keychain',
  `--disable-features=${UNWANTED_FEATURES.join()}`,
];
/** On a phone, all the frames of all an app's Web components share one render process. */
const ONE_RENDER_PROCESS = [
  '--renderer-process-limit=1',
  '--disable-site-isolation-trials',
  '--disable-back-forward-cache',
];

/** ArkWeb's engine, stood in for by a real Chromium. */
export class ChromiumEngine implements WebEngine {
  /** The open Web components, oldest first. */
  readonly pages: WebPage[] = [];
  /** Uncaught errors and unhandled rejections of the pages. Whoever reads them empties the list. */
  readonly pageErrors: string[] = [];
  /** Hears of each request that was answered here and not by the network. */
  onResponse: (url: string, response: InterceptedResponse) => void = () => {};
  onConsole: (text: string) => void = () => {};
  private readonly profile: string;
  private readonly relay = new ResponseRelay();
  private readonly devtools: DevTools;

  private constructor(private readonly options: EngineOptions) {
    this.profile = options.profile ?? mkdtempSync(join(tmpdir(), 'scenerevive-profile-'));
    // Chromium's sandbox is missing in most containers; Playwright, too, runs without it.
    const flags = [...QUIET_FLAGS, ...ONE_RENDER_PROCESS, '--no-sandbox', `--user-data-dir=${this.profile}`];
    const { executablePath, args, env } = browserCommand(options);
    this.devtools = new DevTools(executablePath, [...flags, ...args], env);
    this.devtools.browser.on('Target.targetCrashed', ({ targetId, status }) => {
      this.pages.find((page) => page.tab.targetId === targetId)?.exited(status);
    });
  }

  static async launch(options: EngineOptions): Promise<ChromiumEngine> {
    const engine = new ChromiumEngine(options);
    await engine.devtools.browser.send('Target.setDiscoverTargets', { discover: true });
    await engine.relay.start();
    return engine;
  }

  async open(component: WebComponent): Promise<WebPeer> {
    const page = new WebPage(await Tab.open(this.devtools, this.options.size), component, {
      relay: this.relay,
      startScripts: this.options.startScripts ?? [],
      terminateRenderProcess: () => void this.killRenderProcess().catch(() => {}),
      pageError: (message) => this.pageErrors.push(message),
      consoleMessage: (text) => this.onConsole(text),
      serve: (url) => this.extraFile(url),
      answered: (url, response) => this.onResponse(url, response),
      closed: () => this.pages.splice(this.pages.indexOf(page), 1),
    });
    await page.connect();
    this.pages.push(page);
    return page;
  }

  /** Crashes the real GPU process. */
  async crashGpu(): Promise<void> {
    await this.devtools.browser.send('Browser.crashGpuProcess');
  }

  /** Sends SIGKILL to this browser's render process, as a phone that is short of memory does. Gives how many there were. */
  async killRenderProcess(): Promise<number> {
    const { processInfo } = await this.devtools.browser.send('SystemInfo.getProcessInfo');
    const renderers = processInfo.filter(({ type }) => type === 'renderer');
    for (const { id } of renderers) process.kill(id, 'SIGKILL');
    return renderers.length;
  }

  /** Deletes all that pages of this origin have stored. */
  async clearStorage(origin: string): Promise<void> {
    const tab = await Tab.open(this.devtools, this.options.size);
    await tab.session.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }).finally(() => tab.close());
  }

  /** A picture of some HTML, drawn apart from the app's pages. */
  async picture(html: string, size: Size): Promise<Buffer> {
    const { browserContextId } = await this.devtools.browser.send('Target.createBrowserContext', {});
    try {
      const tab = await Tab.open(this.devtools, size, browserContextId);
      await tab.session.send('Page.setDocumentContent', { frameId: tab.targetId, html });
      await tab.evaluate('Promise.allSettled([...document.images].map((image) => image.decode()))');
      return await tab.screenshot();
    } finally {
      this.devtools.browser.tell('Target.disposeBrowserContext', { browserContextId });
    }
  }

  async close(): Promise<void> {
    await this.devtools.close();
    this.relay.close();
    if (!this.options.profile) removeScratch(this.profile);
  }

  private extraFile(url: string): InterceptedResponse | undefined {
    const file = this.options.files?.[url];
    if (!file) return undefined;
    const body = 'path' in file ? readFileSync(file.path) : Buffer.from(file.text);
    return { status: 200, mimeType: file.mimeType, headers: {}, body };
  }
}

import type { Protocol } from 'devtools-protocol';
import {
  type DocumentSetup,
  type InterceptedResponse,
  RenderExitReason,
  type WebComponent,
  type WebPeer,
} from '../ark/engine.ts';
import { answerProxyCall, PROXY_URL, proxyScript, UNLOAD_BINDING } from './proxy-channel.ts';
import type { ResponseRelay } from './response-relay.ts';
import type { Tab } from './tab.ts';

/** What all the Web components of one app have in common. */
export interface PageEnvironment {
  relay: ResponseRelay;
  /** Scripts that run in each main frame before the app's own document-start scripts. */
  startScripts: string[];
  /** Answers a request in the app's place, or returns undefined. */
  serve(url: string): InterceptedResponse | undefined;
  terminateRenderProcess(): void;
  /** An uncaught error or an unhandled rejection. */
  pageError(message: string): void;
  consoleMessage(text: string): void;
  answered(url: string, response: InterceptedResponse): void;
  closed(page: WebPage): void;
}

const EXIT_REASONS: Record<string, number> = {
  abnormal: RenderExitReason.ProcessAbnormalTermination,
  killed: RenderExitReason.ProcessWasKilled,
  crashed: RenderExitReason.ProcessCrashed,
  oom: RenderExitReason.ProcessOom,
};
/** ArkWeb's ERR_FAILED. The text beside it names Chromium's exact error. */
const LOAD_FAILED = -2;

function forOrigins({ script, scriptRules }: DocumentSetup['scripts'][number]): string {
  if (scriptRules.includes('*')) return script;
  return `if (${JSON.stringify(scriptRules)}.includes(origin)) {\n${script}\n}`;
}

/** One Web component on a Chromium page. */
export class WebPage implements WebPeer {
  /** False from the end of the render process until the next document. */
  alive = true;
  /** Keeps the document running after its component has gone, until `tab.close()`, so that a test can look at it. */
  keepOpen = false;
  private closed = false;
  private url = 'about:blank';
  /** For the next request of the main frame. */
  private loadHeaders: Record<string, string> = {};
  private scriptIds: string[] = [];
  private readonly contextOrigins = new Map<number, string>();
  /** Controller calls return at once, but must reach the browser in order. */
  private steps = Promise.resolve();

  constructor(
    readonly tab: Tab,
    readonly component: WebComponent,
    private readonly environment: PageEnvironment,
  ) {}

  async connect(): Promise<void> {
    const { session, targetId } = this.tab;
    session.on('Fetch.requestPaused', (paused) => void this.answer(paused));
    session.on('Runtime.executionContextCreated', ({ context }) => this.contextOrigins.set(context.id, context.origin));
    session.on('Runtime.executionContextDestroyed', (gone) => this.contextOrigins.delete(gone.executionContextId));
    session.on('Runtime.executionContextsCleared', () => this.contextOrigins.clear());
    session.on('Runtime.bindingCalled', ({ payload, executionContextId }) => {
      answerProxyCall(this.component, payload, this.contextOrigins.get(executionContextId) ?? 'null');
    });
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) => {
      if (!this.closed) this.environment.pageError((exception?.description ?? text).split('\n')[0]);
    });
    session.on('Runtime.consoleAPICalled', ({ args }) => {
      const text = args.map(({ value, description }) => description ?? value).join(' ');
      this.component.consoleMessage(text);
      this.environment.consoleMessage(text);
    });
    session.on('Page.javascriptDialogOpening', () => session.tell('Page.handleJavaScriptDialog', { accept: true }));
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === targetId && !frame.unreachableUrl) this.began(frame.url + (frame.urlFragment ?? ''));
      this.component.historyChanged(frame.url);
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === targetId) this.url = url;
      this.component.historyChanged(url);
    });
    session.on('Page.loadEventFired', () => {
      if (!this.closed && this.url !== 'about:blank') this.component.pageEnd(this.url);
    });
    await Promise.all([
      session.send('Page.enable'),
      session.send('Runtime.enable'),
      session.send('Runtime.addBinding', { name: UNLOAD_BINDING }),
      // A page's connect-src has no say over ArkWeb's proxy, so it must have none over this one.
      session.send('Page.setBypassCSP', { enabled: true }),
      session.send('Fetch.enable', {}),
    ]);
  }

  setUserAgent(userAgent: string): void {
    this.inOrder(() => this.tab.session.send('Emulation.setUserAgentOverride', { userAgent }));
  }

  loadUrl(url: string, headers: Record<string, string>): void {
    const setup = this.component.documentSetup();
    this.inOrder(async () => {
      // Scripts can only be set in a living process, and a blank page starts one.
      if (!this.alive) await this.tab.session.send('Page.navigate', { url: 'about:blank' });
      await this.setScripts(setup);
      this.loadHeaders = headers;
      this.navigate(url).catch(() => {});
    });
  }

  getUrl(): string {
    return this.url;
  }

  async runJavaScript(script: string): Promise<string> {
    if (!this.alive) throw new Error('the render process has ended');
    // ArkWeb answers "null" for a script that throws.
    const { result, exceptionDetails } = await this.tab.session.send('Runtime.evaluate', {
      expression: script,
      returnByValue: true,
    });
    return JSON.stringify(exceptionDetails ? null : (result.value ?? null));
  }

  onActive(): void {
    this.inOrder(() => this.tab.setVisible(true));
  }

  onInactive(): void {
    this.inOrder(() => this.tab.setVisible(false));
  }

  terminateRenderProcess(): boolean {
    this.runJavaScript('0').then(
      () => this.environment.terminateRenderProcess(),
      () => {},
    );
    return true;
  }

  close(): void {
    this.closed = true;
    if (!this.keepOpen) this.tab.close();
    this.environment.closed(this);
  }

  exited(status: string): void {
    this.alive = false;
    this.component.renderExited(EXIT_REASONS[status] ?? RenderExitReason.ProcessExitUnknown);
  }

  private inOrder(step: () => Promise<void>): void {
    // A step fails when the page dies or closes under it, and ArkTS hears of that by its own event.
    this.steps = this.steps.then(step).catch(() => {});
  }

  private began(url: string): void {
    this.url = url;
    if (this.closed || url === 'about:blank') return;
    this.alive = true;
    this.component.pageBegin(url);
  }

  private async navigate(url: string): Promise<void> {
    const { errorText } = await this.tab.session.send('Page.navigate', { url });
    if (!errorText || errorText === 'net::ERR_ABORTED') return;
    this.url = 'about:blank';
    this.component.loadError(url, LOAD_FAILED, errorText.replace('net::', ''));
  }

  private async setScripts({ proxies, scripts }: DocumentSetup): Promise<void> {
    const { session } = this.tab;
    const ours = this.environment.startScripts.map(
      (script) => `if (window === top && origin !== 'null') {\n${script}\n}`,
    );
    const sources = [proxyScript(proxies), ...ours, ...scripts.map(forOrigins)];
    for (const identifier of this.scriptIds) session.tell('Page.removeScriptToEvaluateOnNewDocument', { identifier });
    const added = sources.map((source) => session.send('Page.addScriptToEvaluateOnNewDocument', { source }));
    this.scriptIds = (await Promise.all(added)).map(({ identifier }) => identifier);
  }

  private async answer({
    requestId,
    request,
    resourceType,
    frameId,
  }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const { session, targetId } = this.tab;
    if (request.url === PROXY_URL) {
      const parts = (request.postDataEntries ?? []).map(({ bytes }) => Buffer.from(bytes ?? '', 'base64'));
      const answer = answerProxyCall(this.component, Buffer.concat(parts).toString(), request.headers.Origin ?? 'null');
      session.tell('Fetch.fulfillRequest', {
        requestId,
        responseCode: 200,
        responseHeaders: [{ name: 'Access-Control-Allow-Origin', value: '*' }],
        body: Buffer.from(answer).toString('base64'),
      });
      return;
    }
    const isMainFrame = resourceType === 'Document' && frameId === targetId;
    const url = request.url + (request.urlFragment ?? '');
    if (resourceType === 'Document' && this.component.blocksLoad(url, isMainFrame)) {
      return session.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    }
    const sent = { ...request.headers, ...(isMainFrame ? this.loadHeaders : {}) };
    const hasLoadHeaders = isMainFrame && Object.keys(this.loadHeaders).length > 0;
    if (isMainFrame) this.loadHeaders = {};
    const headers = Object.entries(sent).map(([name, value]) => ({ name, value }));
    const response = this.environment.serve(url) ?? this.component.intercept(request.url, isMainFrame, sent);
    if (response === 'failed') return session.tell('Fetch.failRequest', { requestId, errorReason: 'Failed' });
    if (!response) {
      // A released component answers nothing, and its made-up origin must not be looked for on the network.
      if (this.closed) session.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      else session.tell('Fetch.continueRequest', { requestId, headers: hasLoadHeaders ? headers : undefined });
      return;
    }
    // Chromium 114 and 132 cancel a request that takes an https referrer to an http address, unless it is set here.
    session.tell('Fetch.continueRequest', { requestId, url: this.environment.relay.offer(response), headers });
    this.environment.answered(request.url, response);
    if (isMainFrame && response.status >= 400) this.component.httpError(request.url, response.status);
  }
}

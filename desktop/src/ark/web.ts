// ArkWeb's API as ArkTS sees it. The checks and errors are ArkWeb's; the pages are the engine's.
import {
  type DocumentSetup,
  type Interception,
  RenderExitReason,
  type WebComponent,
  type WebEngine,
  type WebPeer,
} from './engine.ts';
import { BusinessError } from './resources.ts';
import { fire, type UiNode } from './tree.ts';
import type { Header, WebResourceResponse } from './web-response.ts';

interface Proxy {
  object: Record<string, (...args: unknown[]) => unknown>;
  methods: string[];
  permission?: string;
}

interface UrlPermission {
  scheme?: string;
  host?: string;
  port?: string;
  path?: string;
}

export class WebviewController {
  peer: WebPeer | undefined;
  callingFrameUrl = '';
  /** What the next document gets. */
  readonly proxies = new Map<string, Proxy>();

  static setWebDebuggingAccess(): void {}

  loadUrl(url: string, headers: Header[] = []): void {
    const peer = this.attached();
    if (!URL.canParse(url)) throw new BusinessError(17100002, 'Invalid url.');
    peer.loadUrl(url, Object.fromEntries(headers.map(({ headerKey, headerValue }) => [headerKey, headerValue])));
  }
  setCustomUserAgent(userAgent: string): void {
    this.attached().setUserAgent(userAgent);
  }
  getUrl(): string {
    return this.attached().getUrl?.() ?? '';
  }
  runJavaScript(script: string): Promise<string> {
    return this.attached().runJavaScript(script);
  }
  terminateRenderProcess(): boolean {
    return this.attached().terminateRenderProcess();
  }
  registerJavaScriptProxy(
    object: Proxy['object'],
    name: string,
    methods: string[],
    _?: string[],
    permission?: string,
  ): void {
    this.attached();
    this.proxies.set(name, { object, methods, permission });
  }
  deleteJavaScriptRegister(name: string): void {
    this.attached();
    if (!this.proxies.delete(name)) throw new BusinessError(17100008, 'Failed to delete JavaScriptProxy.');
  }
  getLastJavascriptProxyCallingFrameUrl(): string {
    this.attached();
    return this.callingFrameUrl;
  }

  private attached(): WebPeer {
    if (this.peer) return this.peer;
    throw new BusinessError(17100001, 'Init error. The WebviewController must be associated with a Web component.');
  }
}

/** As in ArkWeb: no text lets everyone in, an entry that lacks a key is dropped, and a host keeps only its last entry. */
function permits(permission: string | undefined, frameUrl: string): boolean {
  if (!permission) return true;
  if (!URL.canParse(frameUrl)) return false;
  const url = new URL(frameUrl);
  const list: UrlPermission[] = JSON.parse(permission).javascriptProxyPermission?.urlPermissionList ?? [];
  const entry = list.findLast(
    ({ scheme, host, port, path }) => scheme && host === url.hostname && port !== undefined && path !== undefined,
  );
  return (
    entry !== undefined &&
    `${entry.scheme}:` === url.protocol &&
    (entry.port === '' || entry.port === url.port) &&
    url.pathname.startsWith(entry.path ?? '')
  );
}

function request(url: string, isMainFrame: boolean, headers: Record<string, string> = {}): object {
  const getRequestHeader = (): Header[] =>
    Object.entries(headers).map(([headerKey, headerValue]) => ({ headerKey, headerValue }));
  return { getRequestUrl: () => url, isMainFrame: () => isMainFrame, getRequestHeader };
}

let nextId = 1;

/** A Web component in the tree. */
export class MountedWeb implements WebComponent {
  readonly id = nextId++;
  private readonly controller: WebviewController;
  /** Deleting a proxy does not take it from a document that has it. */
  private loadedProxies = new Map<string, Proxy>();
  /** The render process has ended normally, which ArkWeb tells as an abnormal end. */
  private needsReload = false;
  private gone = false;

  constructor(
    public node: UiNode,
    engine: WebEngine,
  ) {
    const { src, controller } = node.args[0] as { src: string; controller: WebviewController };
    this.controller = controller;
    // An engine that cannot open a page ends the host, as an unhandled rejection.
    void engine.open(this).then((peer) => {
      if (this.gone) return peer.close();
      // Proxies belong to a Web, not to its controller.
      controller.proxies.clear();
      controller.peer = peer;
      this.fire('onControllerAttached');
      if (src !== '') controller.loadUrl(src);
    });
  }

  setActive(active: boolean): void {
    const { peer } = this.controller;
    if (active) peer?.onActive();
    else peer?.onInactive();
    if (!active || !this.needsReload) return;
    this.needsReload = false;
    peer?.loadUrl(this.controller.getUrl(), {});
  }

  unmount(): void {
    this.gone = true;
    this.controller.peer?.close();
    this.controller.peer = undefined;
  }

  /** The names of the proxies that are registered now. */
  get proxyNames(): string[] {
    return [...this.controller.proxies.keys()];
  }

  documentSetup(): DocumentSetup {
    this.loadedProxies = new Map(this.controller.proxies);
    return {
      proxies: [...this.loadedProxies].map(([name, { methods }]) => ({ name, methods })),
      scripts: (this.node.attributes.get('javaScriptOnDocumentStart')?.[0] ?? []) as DocumentSetup['scripts'],
    };
  }

  callProxy(name: string, method: string, args: unknown[], frameUrl: string): unknown {
    const proxy = this.loadedProxies.get(name);
    if (!proxy?.methods.includes(method)) throw new Error(`${name}.${method} is not registered`);
    if (!permits(proxy.permission, frameUrl)) throw new Error('Jsb Permission Denied');
    this.controller.callingFrameUrl = frameUrl;
    return proxy.object[method](...args);
  }

  intercept(url: string, isMainFrame: boolean, headers: Record<string, string> = {}): Interception {
    const response = this.fire('onInterceptRequest', { request: request(url, isMainFrame, headers) });
    return (
      (response as WebResourceResponse | null | undefined)?.deliver(new Headers(headers).get('range') ?? '') ?? null
    );
  }
  blocksLoad(url: string, isMainFrame: boolean): boolean {
    return this.fire('onLoadIntercept', { data: request(url, isMainFrame) }) === true;
  }
  historyChanged(url: string): void {
    this.fire('onRefreshAccessedHistory', { url, isRefreshed: false });
  }
  pageBegin(url: string): void {
    this.fire('onPageBegin', { url });
  }
  pageEnd(url: string): void {
    this.fire('onPageEnd', { url });
  }
  loadError(url: string, code: number, info: string): void {
    const error = { getErrorCode: () => code, getErrorInfo: () => info };
    this.fire('onErrorReceive', { request: request(url, true), error });
  }
  httpError(url: string, status: number): void {
    this.fire('onHttpErrorReceive', { request: request(url, true), response: { getResponseCode: () => status } });
  }
  consoleMessage(text: string): void {
    this.fire('onConsole', { message: { getMessage: () => text } });
  }
  renderExited(reason: number): void {
    this.needsReload ||= reason === RenderExitReason.ProcessAbnormalTermination;
    this.fire('onRenderExited', { renderExitReason: reason });
  }
  notResponding(): void {
    this.fire('onRenderProcessNotResponding', { jsStack: '', pid: 0, reason: 0 });
  }
  responding(): void {
    this.fire('onRenderProcessResponding');
  }

  private fire(event: string, ...args: unknown[]): unknown {
    return this.gone ? undefined : fire(this.node, event, ...args);
  }
}

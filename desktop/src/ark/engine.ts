// The seam between the ArkTS side and whatever stands in for ArkWeb's engine: Chromium, or a test's script.

/** ArkWeb's `RenderExitReason`. */
export const RenderExitReason = {
  ProcessAbnormalTermination: 0,
  ProcessWasKilled: 1,
  ProcessCrashed: 2,
  ProcessOom: 3,
  ProcessExitUnknown: 4,
} as const;

export interface ProxyShape {
  name: string;
  methods: string[];
}

export interface InterceptedResponse {
  status: number;
  mimeType: string;
  headers: Record<string, string>;
  body: Buffer;
}

/** Null lets the request out to the network. */
export type Interception = InterceptedResponse | 'failed' | null;

/** What ArkWeb gives each document before its own scripts run. */
export interface DocumentSetup {
  proxies: ProxyShape[];
  /** A rule is `*` or an origin. */
  scripts: { script: string; scriptRules: string[] }[];
}

/** One Web component, as the engine sees it. Each method runs the shipped ArkTS code, synchronously. */
export interface WebComponent {
  /** Unique in the process; `renderHtml` puts it in the component's `data-web`. */
  readonly id: number;
  /** The proxies that are registered now. */
  readonly proxyNames: string[];
  /** Ask at each `loadUrl`: proxies and scripts count from the next load. */
  documentSetup(): DocumentSetup;
  /** A page's call of a proxy method. Throws where ArkWeb would throw in the page, as for a denied frame. */
  callProxy(name: string, method: string, args: unknown[], frameUrl: string): unknown;
  /** `onInterceptRequest`. */
  intercept(url: string, isMainFrame: boolean, headers?: Record<string, string>): Interception;
  /** `onRefreshAccessedHistory`: any frame has gone to this URL, with or without a load. */
  historyChanged(url: string): void;
  /** `onLoadIntercept`, for each navigation of any frame. True stops it. */
  blocksLoad(url: string, isMainFrame: boolean): boolean;
  pageBegin(url: string): void;
  pageEnd(url: string): void;
  /** The main frame could not be loaded: `onErrorReceive`. */
  loadError(url: string, code: number, info: string): void;
  /** The main frame was answered with 400 or above: `onHttpErrorReceive`. */
  httpError(url: string, status: number): void;
  /** `onConsole`. */
  consoleMessage(text: string): void;
  renderExited(reason: number): void;
  notResponding(): void;
  responding(): void;
}

/** The engine's side of one Web component: the calls of `WebviewController` that need a real page. */
export interface WebPeer {
  /** Must also work after `renderExited`, in a new render process. */
  loadUrl(url: string, headers: Record<string, string>): void;
  setUserAgent(userAgent: string): void;
  /** The main frame's URL, also after `pushState` and after its process died. */
  getUrl?(): string;
  /** Resolves with the result as JSON text. Stays pending while the page hangs. */
  runJavaScript(script: string): Promise<string>;
  /** The component came into sight, or left it: ArkWeb then fires `visibilitychange` in the page. */
  onActive(): void;
  onInactive(): void;
  /** Only a message to the page, which a hung one never reads. */
  terminateRenderProcess(): boolean;
  /** The component has left the tree. */
  close(): void;
}

export interface WebEngine {
  /** Called when a Web component enters the tree. `onControllerAttached` fires once this resolves. */
  open(component: WebComponent): Promise<WebPeer>;
}

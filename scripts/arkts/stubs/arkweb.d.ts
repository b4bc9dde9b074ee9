// The Web component and its controller, as far as our `.ets` files use them.

declare enum RenderExitReason {
  ProcessAbnormalTermination = 0,
  ProcessWasKilled = 1,
  ProcessCrashed = 2,
  ProcessOom = 3,
  ProcessExitUnknown = 4,
}

declare enum MixedMode {
  None,
}
declare enum WebDarkMode {
  Off,
}

declare interface Header {
  headerKey: string;
  headerValue: string;
}
declare class WebResourceRequest {
  getRequestHeader(): Header[];
  getRequestUrl(): string;
  isMainFrame(): boolean;
}
declare class WebResourceError {
  getErrorCode(): number;
  getErrorInfo(): string;
}
declare class WebResourceResponse {
  getResponseCode(): number;
  setResponseData(data: string | number | Resource): void;
  setResponseHeader(headers: Header[]): void;
  setResponseEncoding(encoding: string): void;
  setResponseMimeType(mimeType: string): void;
  setResponseCode(code: number): void;
  setReasonMessage(reason: string): void;
  setResponseIsReady(ready: boolean): void;
}
declare class ConsoleMessage {
  getMessage(): string;
}

declare interface ScriptItem {
  script: string;
  scriptRules: string[];
}
declare interface OnPageBeginEvent {
  url: string;
}
declare interface OnPageEndEvent {
  url: string;
}
declare interface OnRefreshAccessedHistoryEvent {
  url: string;
}
declare interface OnInterceptRequestEvent {
  request: WebResourceRequest;
}
declare interface OnLoadInterceptEvent {
  data: WebResourceRequest;
}
declare interface OnProgressChangeEvent {
  newProgress: number;
}
declare interface OnTitleReceiveEvent {
  title: string;
}
declare interface OnDownloadStartEvent {
  url: string;
}
declare interface OnPermissionRequestEvent {
  request: object;
}
declare interface OnShowFileSelectorEvent {
  result: object;
}
declare interface RenderProcessNotRespondingData {
  jsStack: string;
}
declare interface OnErrorReceiveEvent {
  request: WebResourceRequest;
  error: WebResourceError;
}
declare interface OnHttpErrorReceiveEvent {
  request: WebResourceRequest;
  response: WebResourceResponse;
}
declare interface OnRenderExitedEvent {
  renderExitReason: RenderExitReason;
}

declare class WebAttribute extends CommonMethod<WebAttribute> {
  domStorageAccess(value: boolean): WebAttribute;
  fileAccess(value: boolean): WebAttribute;
  zoomAccess(value: boolean): WebAttribute;
  darkMode(value: WebDarkMode): WebAttribute;
  mixedMode(value: MixedMode): WebAttribute;
  mediaPlayGestureAccess(value: boolean): WebAttribute;
  onLoadIntercept(handler: (event: OnLoadInterceptEvent) => boolean): WebAttribute;
  onProgressChange(handler: (event: OnProgressChangeEvent) => void): WebAttribute;
  onTitleReceive(handler: (event: OnTitleReceiveEvent) => void): WebAttribute;
  onDownloadStart(handler: (event: OnDownloadStartEvent) => void): WebAttribute;
  onPermissionRequest(handler: (event: OnPermissionRequestEvent) => void): WebAttribute;
  onShowFileSelector(handler: (event: OnShowFileSelectorEvent) => boolean): WebAttribute;
  javaScriptOnDocumentStart(scripts: ScriptItem[]): WebAttribute;
  onControllerAttached(handler: () => void): WebAttribute;
  onInterceptRequest(handler: (event: OnInterceptRequestEvent) => WebResourceResponse): WebAttribute;
  onPageBegin(handler: (event: OnPageBeginEvent) => void): WebAttribute;
  onPageEnd(handler: (event: OnPageEndEvent) => void): WebAttribute;
  onRefreshAccessedHistory(handler: (event: OnRefreshAccessedHistoryEvent) => void): WebAttribute;
  onErrorReceive(handler: (event: OnErrorReceiveEvent) => void): WebAttribute;
  onHttpErrorReceive(handler: (event: OnHttpErrorReceiveEvent) => void): WebAttribute;
  onRenderExited(handler: (event: OnRenderExitedEvent) => void): WebAttribute;
  onRenderProcessNotResponding(handler: (data: RenderProcessNotRespondingData) => void): WebAttribute;
  onRenderProcessResponding(handler: () => void): WebAttribute;
  onConsole(handler: (event: { message: ConsoleMessage }) => boolean): WebAttribute;
}
declare const Web: (options: {
  src: ResourceStr;
  controller: import('@kit.ArkWeb').webview.WebviewController;
}) => WebAttribute;
declare const WebInstance: WebAttribute;

declare module '@kit.ArkWeb' {
  namespace webview {
    interface WebHeader {
      headerKey: string;
      headerValue: string;
    }
    class WebviewController {
      static setWebDebuggingAccess(enabled: boolean): void;
      loadUrl(url: string, headers?: WebHeader[]): void;
      setCustomUserAgent(userAgent: string): void;
      getUrl(): string;
      runJavaScript(script: string): Promise<string>;
      terminateRenderProcess(): boolean;
      registerJavaScriptProxy(proxy: object, name: string, sync: string[], async?: string[], permission?: string): void;
      deleteJavaScriptRegister(name: string): void;
      getLastJavascriptProxyCallingFrameUrl(): string;
    }
  }
}

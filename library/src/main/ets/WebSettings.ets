import type { Listener, RequestHandler } from './WebHooks';

/** What `ReviveWeb` passes on to its Web. Each has the name and the meaning that it has there. */
export interface WebSettings {
  /** For `setCustomUserAgent`. */
  userAgent?: string;
  backgroundColor?: ResourceColor;
  darkMode?: WebDarkMode;
  mixedMode?: MixedMode;
  mediaPlayGestureAccess?: boolean;
  /** False without it. */
  zoomAccess?: boolean;
  javaScriptOnDocumentStart?: ScriptItem[];
  /** Runs before the page is loaded, and again for a Web that replaces a hung one. Register your proxies here. */
  onControllerAttached?: () => void;
  onLoadIntercept?: (event: OnLoadInterceptEvent) => boolean;
  /** Asked first. Null leaves the request to the bundled page or the network. */
  onInterceptRequest?: RequestHandler;
  onPageBegin?: Listener<OnPageBeginEvent>;
  onPageEnd?: Listener<OnPageEndEvent>;
  onErrorReceive?: Listener<OnErrorReceiveEvent>;
  onRenderExited?: Listener<OnRenderExitedEvent>;
  onProgressChange?: Listener<OnProgressChangeEvent>;
  onTitleReceive?: Listener<OnTitleReceiveEvent>;
  onDownloadStart?: Listener<OnDownloadStartEvent>;
  onPermissionRequest?: Listener<OnPermissionRequestEvent>;
  onShowFileSelector?: (event: OnShowFileSelectorEvent) => boolean;
}

import type { Hook } from 'libscenerevive.so';
import type { RevivePage } from './RevivePage';

export type Listener<Event> = (event: Event) => void;
export type RequestHandler = (event: OnInterceptRequestEvent) => WebResourceResponse | null;

/**
 * The value of each attribute that a Web needs. Because they are asked for while the Web is built, the log can name
 * one that is forgotten. `own` is the app's handler of the same event.
 */
export class WebHooks {
  private readonly page: RevivePage;
  private readonly src: string;
  private readonly use: (hook: Hook) => void;

  constructor(page: RevivePage, src: string, use: (hook: Hook) => void) {
    this.page = page;
    this.src = src;
    this.use = use;
  }

  javaScriptOnDocumentStart(own: ScriptItem[] = []): ScriptItem[] {
    this.use('javaScriptOnDocumentStart');
    return this.page.documentStartScripts(this.src).concat(own);
  }

  /** `own` runs before the page is loaded. */
  onControllerAttached(own?: () => void): () => void {
    this.use('onControllerAttached');
    return (): void => {
      own?.();
      this.page.attach(this.src);
    };
  }

  /** `own` is asked first, and answers null to leave the request alone. */
  onInterceptRequest(own?: RequestHandler): (event: OnInterceptRequestEvent) => WebResourceResponse {
    this.use('onInterceptRequest');
    return (event: OnInterceptRequestEvent): WebResourceResponse =>
      (own?.(event) ?? this.page.intercept(event.request)) as WebResourceResponse;
  }

  onLoadIntercept(own?: (event: OnLoadInterceptEvent) => boolean): (event: OnLoadInterceptEvent) => boolean {
    this.use('onLoadIntercept');
    return (event: OnLoadInterceptEvent): boolean => this.page.blocksLoad(event.data) || (own?.(event) ?? false);
  }

  onPageBegin(own?: Listener<OnPageBeginEvent>): Listener<OnPageBeginEvent> {
    return this.both('onPageBegin', own, (event: OnPageBeginEvent): void => this.page.pageBegin(event));
  }

  onPageEnd(own?: Listener<OnPageEndEvent>): Listener<OnPageEndEvent> {
    return this.both('onPageEnd', own, (): void => this.page.pageEnd());
  }

  onRefreshAccessedHistory(own?: Listener<OnRefreshAccessedHistoryEvent>): Listener<OnRefreshAccessedHistoryEvent> {
    return this.both('onRefreshAccessedHistory', own, (): void => this.page.historyChanged());
  }

  onErrorReceive(own?: Listener<OnErrorReceiveEvent>): Listener<OnErrorReceiveEvent> {
    return this.both('onErrorReceive', own, (event: OnErrorReceiveEvent): void => this.page.errorReceive(event));
  }

  onHttpErrorReceive(own?: Listener<OnHttpErrorReceiveEvent>): Listener<OnHttpErrorReceiveEvent> {
    return this.both('onHttpErrorReceive', own,
      (event: OnHttpErrorReceiveEvent): void => this.page.httpErrorReceive(event));
  }

  onRenderExited(own?: Listener<OnRenderExitedEvent>): Listener<OnRenderExitedEvent> {
    return this.both('onRenderExited', own, (event: OnRenderExitedEvent): void => this.page.renderExited(event));
  }

  onRenderProcessNotResponding(own?: Listener<RenderProcessNotRespondingData>): Listener<RenderProcessNotRespondingData> {
    return this.both('onRenderProcessNotResponding', own, (): void => this.page.notResponding());
  }

  onRenderProcessResponding(own?: () => void): () => void {
    this.use('onRenderProcessResponding');
    return (): void => {
      this.page.responding();
      own?.();
    };
  }

  /** With the ratios `[0, 1]`. Its first argument is only the direction of the change. */
  onVisibleAreaChange(): (growing: boolean, ratio: number) => void {
    this.use('onVisibleAreaChange');
    return (_growing: boolean, ratio: number): void => this.page.setVisible(ratio > 0);
  }

  private both<Event>(hook: Hook, own: Listener<Event> | undefined, ours: Listener<Event>): Listener<Event> {
    this.use(hook);
    return (event: Event): void => {
      ours(event);
      own?.(event);
    };
  }
}

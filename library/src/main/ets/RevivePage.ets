import { ApplicationStateChangeCallback, common, EnvironmentCallback } from '@kit.AbilityKit';
import { webview } from '@kit.ArkWeb';
import native from 'libscenerevive.so';
import type { Effect, Hook, ReviveEvent, StartScript, TrailEntry, ViewModel } from 'libscenerevive.so';
import { attempt, logFailure } from './attempt';
import { pump } from './EffectPump';
import { withResumeKey } from './options';
import type { LoadRequest, ReviveOptions } from './options';
import { RawfileServer, readText } from './rawfiles';
import { RecoveryBridge } from './RecoveryBridge';
import { WebHooks } from './WebHooks';

/** `poster` is a data URL, or empty. */
export type ReviveObserver = (view: ViewModel, poster: string) => void;

/** Recovery for one Web component. It passes ArkWeb's events to the authority, and carries out its effects. */
export class RevivePage {
  private readonly controller: webview.WebviewController;
  private readonly options: ReviveOptions;
  private readonly context: common.Context;
  private handle: number;
  private server: RawfileServer;
  private readonly observers: Set<ReviveObserver> = new Set();
  private readonly appState: ApplicationStateChangeCallback = {
    onApplicationForeground: (): void => this.setForeground(true),
    onApplicationBackground: (): void => this.setForeground(false)
  };
  private readonly environment: EnvironmentCallback = {
    onConfigurationUpdated: (): void => {},
    onMemoryLevel: (level: number): void => this.memoryLevel(level)
  };
  private readonly environmentId: number;
  private view: ViewModel;
  private poster: string = '';
  /** What `show` was last given. It outranks the `src` that the Web was built with. */
  private nextSrc: string | undefined = undefined;
  private headers: webview.WebHeader[] = [];
  private loadsPrepared: number = 0;
  private hookCheck: Promise<void> | undefined = undefined;
  private setWebPresent: ((present: boolean) => void) | undefined = undefined;
  private attached: boolean = false;
  private released: boolean = false;

  /** Throws on a bad option, and names it. Pass `context` where no page is being built, as in an ability. */
  constructor(controller: webview.WebviewController, options: ReviveOptions, context: common.Context = getContext()) {
    this.context = context;
    this.controller = controller;
    this.options = options;
    this.handle = native.open(JSON.stringify(withResumeKey(options, options.resumeKey)), this.context.filesDir);
    this.server = new RawfileServer(this.context, this.handle);
    this.view = JSON.parse(native.view(this.handle)) as ViewModel;
    this.context.getApplicationContext().on('applicationStateChange', this.appState);
    this.environmentId = this.context.getApplicationContext().on('environment', this.environment);
    if (options.prepareLoad !== undefined) {
      native.hooked(this.handle, 'prepareLoad');
    }
    this.follow();
  }

  /** The attributes of a Web that shows `src`. With '', the app loads the page itself. */
  hooks(src: string): WebHooks {
    return new WebHooks(this, src, (hook: Hook): void => {
      native.hooked(this.handle, hook);
      // `build()` sets all of a Web's attributes in one go.
      this.hookCheck = this.hookCheck ?? Promise.resolve().then(() => {
        native.checkHooks(this.handle);
        pump.drain();
      });
    });
  }

  /** For `javaScriptOnDocumentStart`. Throws on a bad `src`. */
  documentStartScripts(src: string): ScriptItem[] {
    const scripts = JSON.parse(native.startScripts(this.handle, this.nextSrc ?? src)) as StartScript[];
    return scripts.map((item: StartScript): ScriptItem => ({
      script: item.rawfile === undefined ? item.text : readText(this.context, item.rawfile),
      scriptRules: item.scriptRules
    }));
  }

  /** For `onControllerAttached`: registers the proxy and loads `src`. With '', the app loads the page itself. */
  attach(src: string): void {
    this.attached = true;
    native.attached(this.handle, this.nextSrc ?? src);
    pump.drain();
  }

  /** Leaves the page, and shows the next in the same Web. Throws on a bad `src`, and then changes nothing. */
  show(src: string, resumeKey: string = ''): void {
    this.tellUrl();
    this.handle = native.reuse(this.handle, src, resumeKey);
    this.nextSrc = src;
    this.server = new RawfileServer(this.context, this.handle);
    this.follow();
  }

  /** Allows a hung page's Web to be replaced. `setPresent` must take the Web out of the tree, or put a new one in. */
  recreateWebWith(setPresent: (present: boolean) => void): void {
    this.setWebPresent = setPresent;
    native.hooked(this.handle, 'recreateWeb');
    pump.drain();
  }

  /** For `onLoadIntercept`. */
  blocksLoad(request: WebResourceRequest): boolean {
    return request.isMainFrame() && native.blocksLoad(this.handle, request.getRequestUrl());
  }

  /** For `onInterceptRequest`. Null means that the request is not for the bundled page. */
  intercept(request: WebResourceRequest): WebResourceResponse | null {
    return this.server.respond(request);
  }

  pageBegin(event: OnPageBeginEvent): void {
    native.pageBegin(this.handle, event.url);
    pump.drain();
  }

  pageEnd(): void {
    native.pageEnd(this.handle);
    pump.drain();
  }

  /** For `onRefreshAccessedHistory`, which follows `pushState` and a change of the hash too. */
  historyChanged(): void {
    this.tellUrl();
    pump.drain();
  }

  errorReceive(event: OnErrorReceiveEvent): void {
    this.loadError(event.request, event.error.getErrorInfo());
  }

  httpErrorReceive(event: OnHttpErrorReceiveEvent): void {
    this.loadError(event.request, `HTTP ${event.response.getResponseCode()}`);
  }

  renderExited(event: OnRenderExitedEvent): void {
    native.renderExited(this.handle, event.renderExitReason);
    pump.drain();
  }

  notResponding(): void {
    native.notResponding(this.handle);
    pump.drain();
  }

  responding(): void {
    native.responding(this.handle);
    pump.drain();
  }

  /** Says whether the Web is in sight. The app's going to the background is noticed without it. */
  setVisible(visible: boolean): void {
    native.setVisible(this.handle, visible);
    pump.drain();
  }

  retry(): void {
    native.retry(this.handle);
    pump.drain();
  }

  /** Adds a line of the app's own to the trail. */
  note(name: string, detail: string): void {
    native.note(this.handle, name, detail);
    pump.drain();
  }

  /** The latest lines of the log, oldest first. */
  trail(): TrailEntry[] {
    return JSON.parse(native.trail(this.handle)) as TrailEntry[];
  }

  /** Calls `observer` now and after each change, until release. Returns the undo. */
  observe(observer: ReviveObserver): () => void {
    this.observers.add(observer);
    observer(this.view, this.poster);
    return () => {
      this.observers.delete(observer);
    };
  }

  /** For `aboutToDisappear`. It never waits for the page, and calls no observer, since state must not change there. */
  release(): void {
    if (this.released) {
      return;
    }
    this.released = true;
    this.observers.clear();
    native.release(this.handle);
    pump.drain();
    attempt('off', () => this.context.getApplicationContext().off('applicationStateChange', this.appState));
    attempt('off', () => {
      this.context.getApplicationContext().off('environment', this.environmentId)
        .catch((error: Error) => logFailure('off', error));
    });
  }

  private loadError(request: WebResourceRequest, detail: string): void {
    if (request.isMainFrame()) {
      native.loadError(this.handle, request.getRequestUrl(), detail);
      pump.drain();
    }
  }

  /** The history event's own URL may be an iframe's. */
  private tellUrl(): void {
    if (this.attached && !this.released) {
      attempt('getUrl', () => native.currentUrl(this.handle, this.controller.getUrl()));
    }
  }

  private setForeground(inForeground: boolean): void {
    this.tellUrl();
    native.setForeground(this.handle, inForeground);
    pump.drain();
  }

  private memoryLevel(level: number): void {
    native.memoryLevel(this.handle, level);
    pump.drain();
  }

  /** Each handle has a bridge of its own, so that a page which was left cannot speak for the next. */
  private follow(): void {
    const bridge = new RecoveryBridge(this.handle, this.controller);
    pump.add(this.handle, (effect: Effect) => this.run(effect, bridge));
    pump.drain();
  }

  private load(url: string): void {
    if (this.headers.length > 0) {
      this.controller.loadUrl(url, this.headers);
    } else {
      this.controller.loadUrl(url);
    }
  }

  private async prepareLoad(handle: number, request: LoadRequest): Promise<void> {
    // A late answer is for a load that another has replaced.
    const turn = ++this.loadsPrepared;
    try {
      const load = await this.options.prepareLoad?.(request);
      if (turn === this.loadsPrepared) {
        this.headers = load?.headers ?? [];
        native.loadPrepared(handle, load?.url ?? '', this.headers.length > 0);
      }
    } catch (error) {
      logFailure('prepareLoad', error as Error);
      if (turn === this.loadsPrepared) {
        native.loadError(handle, '', 'prepareLoad failed');
      }
    }
    pump.drain();
  }

  private run(effect: Effect, bridge: RecoveryBridge): void {
    switch (effect.kind) {
      case 'register':
        bridge.register(effect.text);
        break;
      case 'prepare-load':
        this.prepareLoad(effect.handle, { url: effect.text, cause: effect.cause });
        break;
      case 'load':
        if (!attempt('loadUrl', () => this.load(effect.text))) {
          native.loadError(this.handle, '', 'loadUrl was refused');
        }
        break;
      case 'script':
        this.controller.runJavaScript(effect.text).catch(ignoreDeadPage);
        break;
      case 'probe':
        this.controller.runJavaScript(effect.text).then(() => this.responding(), ignoreDeadPage);
        break;
      case 'ask-reload':
        this.tellUrl();
        native.reloadAnswer(this.handle, this.mayReload());
        break;
      case 'terminate':
        this.controller.terminateRenderProcess();
        break;
      case 'remove-web':
        attempt('unregister', () => bridge.unregister());
        this.attached = false;
        this.setWebPresent?.(false);
        break;
      case 'add-web':
        this.setWebPresent?.(true);
        break;
      case 'poster':
        this.poster = effect.text;
        this.notify();
        break;
      case 'render':
        this.view = effect.view as ViewModel;
        this.notify();
        break;
      case 'event':
        this.options.onEvent?.(effect.event as ReviveEvent);
        break;
      case 'closed':
        this.poster = '';
        bridge.close();
        break;
    }
  }

  /** A `canReload` that throws has not said yes, and an order may be in flight. */
  private mayReload(): boolean {
    let allowed = false;
    attempt('canReload', () => {
      allowed = this.options.canReload?.() ?? true;
    });
    return allowed;
  }

  private notify(): void {
    this.observers.forEach((observer: ReviveObserver) => attempt('observer', () => observer(this.view, this.poster)));
  }
}

/** A script fails only when its page has gone, and the authority learns of that by other events. */
function ignoreDeadPage(): void {
}

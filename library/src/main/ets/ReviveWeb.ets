import { webview } from '@kit.ArkWeb';
import { attempt, logFailure } from './attempt';
import { withResumeKey } from './options';
import type { ReviveOptions } from './options';
import { ReviveCover } from './ReviveCover';
import { RevivePage } from './RevivePage';
import { WebHooks } from './WebHooks';
import type { WebSettings } from './WebSettings';

/** A Web whose 3D views come back. It follows `src` and `resumeKey`, and reads the rest once, when it appears. */
@Component
export struct ReviveWeb {
  /** An https URL, or a path under `rawfile/` such as `viewer/index.html`. */
  @Prop @Watch('showSoon') src: string = '';
  /** In place of the option of that name, where `src` changes. */
  @Prop @Watch('showSoon') resumeKey: string = '';
  options: ReviveOptions = { taskIds: [] };
  web: WebSettings = {};
  /** Pass your own to run scripts in the page. */
  controller: webview.WebviewController = new webview.WebviewController();
  /** Gets the component's `RevivePage` before the page loads. */
  onPage?: (page: RevivePage) => void;
  /** Gets the text of each console message of the page. */
  onConsoleText?: (text: string) => void;
  @State private errorMessage: string = '';
  @State private hasWeb: boolean = true;
  private page?: RevivePage;
  private hooks?: WebHooks;
  private scripts: ScriptItem[] = [];
  private visible: boolean = false;
  private changed: boolean = false;

  aboutToAppear(): void {
    this.showErrors(() => this.open(this.resumeKey !== '' ? this.resumeKey : this.options.resumeKey));
  }

  aboutToDisappear(): void {
    this.changed = false;
    this.page?.release();
  }

  /** A parent changes `src` and `resumeKey` one after the other, and they must count together. */
  showSoon(): void {
    this.changed = true;
    Promise.resolve().then(() => {
      if (this.changed) {
        this.changed = false;
        this.showErrors(() => this.page === undefined
          ? this.open(this.resumeKey !== '' ? this.resumeKey : undefined)
          : this.page.show(this.src, this.resumeKey));
      }
    });
  }

  build() {
    Stack() {
      if (this.errorMessage !== '') {
        Text(`SceneRevive: ${this.errorMessage}`)
          .padding(16)
      } else {
        if (this.hasWeb) {
          this.webView(this.hooks as WebHooks)
        }
        ReviveCover({ page: this.page })
      }
    }
    .width('100%')
    .height('100%')
    // The first argument is only the direction of the change.
    .onVisibleAreaChange([0, 1], (_growing: boolean, ratio: number) => {
      this.visible = ratio > 0;
      this.page?.setVisible(this.visible);
    })
  }

  @Builder
  webView(hooks: WebHooks) {
    // With no `src` here, the only load is the one that follows `attach`.
    Web({ src: '', controller: this.controller })
      .domStorageAccess(true)
      .fileAccess(false)
      .zoomAccess(this.web.zoomAccess ?? false)
      .backgroundColor(this.web.backgroundColor ?? '#FFFFFF')
      .darkMode(this.web.darkMode ?? WebDarkMode.Off)
      .mixedMode(this.web.mixedMode ?? MixedMode.None)
      .mediaPlayGestureAccess(this.web.mediaPlayGestureAccess ?? true)
      .javaScriptOnDocumentStart(this.scripts)
      .onControllerAttached(hooks.onControllerAttached(() => this.setUpController()))
      .onInterceptRequest(hooks.onInterceptRequest(this.web.onInterceptRequest))
      .onLoadIntercept(hooks.onLoadIntercept(this.web.onLoadIntercept))
      .onPageBegin(hooks.onPageBegin(this.web.onPageBegin))
      .onPageEnd(hooks.onPageEnd(this.web.onPageEnd))
      .onRefreshAccessedHistory(hooks.onRefreshAccessedHistory())
      .onErrorReceive(hooks.onErrorReceive(this.web.onErrorReceive))
      .onHttpErrorReceive(hooks.onHttpErrorReceive())
      .onRenderExited(hooks.onRenderExited(this.web.onRenderExited))
      .onRenderProcessNotResponding(hooks.onRenderProcessNotResponding())
      .onRenderProcessResponding(hooks.onRenderProcessResponding())
      // ArkWeb keeps its own behaviour for a handler that is undefined.
      .onProgressChange(this.web.onProgressChange!)
      .onTitleReceive(this.web.onTitleReceive!)
      .onDownloadStart(this.web.onDownloadStart!)
      .onPermissionRequest(this.web.onPermissionRequest!)
      .onShowFileSelector(this.web.onShowFileSelector!)
      .onConsole((event) => {
        this.onConsoleText?.(event.message.getMessage());
        return false;
      })
  }

  private open(resumeKey: string | undefined): void {
    const page = new RevivePage(this.controller, withResumeKey(this.options, resumeKey), getContext(this));
    this.page = page;
    this.scripts = page.documentStartScripts(this.src).concat(this.web.javaScriptOnDocumentStart ?? []);
    this.hooks = new WebHooks(page, this.src, (): void => {});
    page.recreateWebWith((present: boolean): void => {
      this.hasWeb = present;
    });
    // `onVisibleAreaChange` says nothing to a component that starts out of sight, as in a preloaded tab.
    page.setVisible(this.visible);
    this.errorMessage = '';
    this.hasWeb = true;
    attempt('onPage', () => this.onPage?.(page));
  }

  private setUpController(): void {
    const userAgent = this.web.userAgent;
    if (userAgent !== undefined) {
      this.controller.setCustomUserAgent(userAgent);
    }
    this.web.onControllerAttached?.();
  }

  /** A bad `src` or `resumeKey` may come from a server, so it is shown and logged, and does not end the app. */
  private showErrors(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.page?.release();
      this.page = undefined;
      this.errorMessage = (error as Error).message;
      logFailure('ReviveWeb', error as Error);
    }
  }
}

import { webview } from '@kit.ArkWeb';
import { logFailure } from './attempt';
import { ReviveCover } from './ReviveCover';
import { RevivePage } from './RevivePage';
import type { ReviveOptions } from './RevivePage';

/** A Web whose 3D views come back. Its parameters are read once, when it appears. */
@Component
export struct ReviveWeb {
  /** An https URL, or a path under `rawfile/` such as `viewer/index.html`. */
  src: string = '';
  options: ReviveOptions = { taskIds: [] };
  /** Pass your own to run scripts in the page. */
  controller: webview.WebviewController = new webview.WebviewController();
  /** Gets the component's `RevivePage` before the page loads. */
  onPage?: (page: RevivePage) => void;
  /** Gets the text of each console message of the page. */
  onConsoleText?: (text: string) => void;
  private page?: RevivePage;
  private scripts: ScriptItem[] = [];
  private errorMessage: string = '';

  aboutToAppear(): void {
    // A bad `src` or `resumeKey` may come from a server, so it is shown and logged, and does not end the app.
    try {
      this.page = new RevivePage(this.controller, this.options, getContext(this));
      this.scripts = this.page.documentStartScripts(this.src);
    } catch (error) {
      this.page?.release();
      this.errorMessage = (error as Error).message;
      logFailure('ReviveWeb', error as Error);
      return;
    }
    // `onVisibleAreaChange` says nothing to a component that starts out of sight, as in a preloaded tab.
    this.page.setVisible(false);
    this.onPage?.(this.page);
  }

  aboutToDisappear(): void {
    this.page?.release();
  }

  build() {
    Stack() {
      if (this.errorMessage !== '') {
        Text(`SceneRevive: ${this.errorMessage}`)
          .padding(16)
      } else {
        // With no `src` here, the only load is the one that follows `attach`.
        Web({ src: '', controller: this.controller })
          .domStorageAccess(true)
          .fileAccess(false)
          .zoomAccess(false)
          .javaScriptOnDocumentStart(this.scripts)
          .onControllerAttached(() => this.page?.attach(this.src))
          .onInterceptRequest((event) => this.page?.intercept(event.request) as WebResourceResponse)
          .onPageBegin((event) => this.page?.pageBegin(event))
          .onPageEnd(() => this.page?.pageEnd())
          .onRefreshAccessedHistory(() => this.page?.historyChanged())
          .onErrorReceive((event) => this.page?.errorReceive(event))
          .onHttpErrorReceive((event) => this.page?.httpErrorReceive(event))
          .onRenderExited((event: OnRenderExitedEvent) => this.page?.renderExited(event))
          .onRenderProcessNotResponding(() => this.page?.notResponding())
          .onRenderProcessResponding(() => this.page?.responding())
          .onConsole((event) => {
            this.onConsoleText?.(event.message.getMessage());
            return false;
          })
        ReviveCover({ page: this.page })
      }
    }
    .width('100%')
    .height('100%')
    // The first argument is only the direction of the change.
    .onVisibleAreaChange([0, 1], (_growing: boolean, ratio: number) => this.page?.setVisible(ratio > 0))
  }
}

// The sample of release 0.1.0, which must keep working.
import { webview } from '@kit.ArkWeb';
import { ReviveCover, RevivePage } from 'scenerevive';

const SRC = 'https://shop.example/sofa';

@Entry
@Component
struct ReleasedOwnWeb {
  private controller: webview.WebviewController = new webview.WebviewController();
  private page: RevivePage = new RevivePage(this.controller, { taskIds: ['sofa'] });

  aboutToAppear(): void {
    this.page.setVisible(false); // until onVisibleAreaChange says otherwise
  }

  aboutToDisappear(): void {
    this.page.release();
  }

  build() {
    Stack() {
      Web({ src: '', controller: this.controller })
        .javaScriptOnDocumentStart(this.page.documentStartScripts(SRC))
        .onControllerAttached(() => this.page.attach(SRC))
        .onInterceptRequest((event) => this.page.intercept(event.request) as WebResourceResponse)
        .onPageBegin((event) => this.page.pageBegin(event))
        .onPageEnd(() => this.page.pageEnd())
        .onErrorReceive((event) => this.page.errorReceive(event))
        .onHttpErrorReceive((event) => this.page.httpErrorReceive(event))
        .onRenderExited((event: OnRenderExitedEvent) => this.page.renderExited(event))
        .onRenderProcessNotResponding(() => this.page.notResponding())
        .onRenderProcessResponding(() => this.page.responding())
      ReviveCover({ page: this.page })
    }
    .onVisibleAreaChange([0, 1], (_growing: boolean, ratio: number) => this.page.setVisible(ratio > 0))
  }
}

import { webview } from '@kit.ArkWeb';
import BuildProfile from 'BuildProfile';
import { RevivePage, ReviveWeb } from 'scenerevive';
import type { ReviveEvent, ReviveOptions, TrailEntry, ViewModel } from 'scenerevive';
import { Figures } from '../components/Figures';
import { StatusBar } from '../components/StatusBar';
import { TrailList } from '../components/TrailList';
import { writeAppEvent } from '../model/appEvents';
import { DebugDrill } from '../model/DebugDrill';
import { DEFAULT_DRILL, drillRequests } from '../model/DrillRequests';

@Entry
@Component
struct WebGLRecoveryPage {
  @State view: ViewModel | undefined = undefined;
  @State trail: TrailEntry[] = [];
  private controller: webview.WebviewController = new webview.WebviewController();
  private options: ReviveOptions = {
    taskIds: ['GL-0814'],
    firstEpoch: 17,
    resumeKey: 'demo/room_showcase',
    onEvent: (event: ReviveEvent): void => this.record(event)
  };
  private page?: RevivePage;
  private drill?: DebugDrill;
  private stopObserving?: () => void;

  onPageShow(): void {
    drillRequests.onRequest = (): void => this.answerDrillRequest();
    this.answerDrillRequest();
  }

  onPageHide(): void {
    drillRequests.onRequest = undefined;
  }

  aboutToDisappear(): void {
    this.stopObserving?.();
    this.page = undefined;
  }

  build() {
    Column() {
      Stack() {
        ReviveWeb({
          src: 'viewer/index.html',
          options: this.options,
          controller: this.controller,
          onPage: (page: RevivePage): void => this.connectPage(page),
          onConsoleText: (text: string): void => this.drill?.readConsole(text)
        })
      }
      .width('100%')
      .height('46%')

      if (this.view !== undefined) {
        StatusBar({ view: this.view })
        Stack() {
          TrailList({ entries: this.trail })
        }
        .width('100%')
        .layoutWeight(1)

        Figures({ view: this.view })
      }
      if (BuildProfile.DEBUG) {
        this.faultButtons()
      }
    }
    .backgroundColor($r('app.color.background'))
    .width('100%')
    .height('100%')
  }

  @Builder
  faultButtons() {
    Row({ space: 12 }) {
      Button($r('app.string.lose_context'))
        .id('lose-context')
        .fontSize(14)
        .enabled(this.view?.state === 'READY')
        .layoutWeight(1)
        .onClick(() => this.drill?.loseContext())
      Button($r('app.string.run_drill', DEFAULT_DRILL.rounds))
        .id('run-drill')
        .fontSize(14)
        .enabled(this.view?.state === 'READY')
        .layoutWeight(1)
        .onClick(() => this.drill?.start(DEFAULT_DRILL))
    }
    .padding({ right: 12, bottom: 12, left: 12 })
    .width('100%')
  }

  private connectPage(page: RevivePage): void {
    this.page = page;
    if (BuildProfile.DEBUG) {
      this.drill = new DebugDrill(this.controller, page);
    }
    // This runs while `build()` creates the ReviveWeb, where state must not change.
    Promise.resolve().then(() => {
      this.trail = page.trail();
      this.stopObserving = page.observe((view: ViewModel) => {
        this.view = view;
        this.answerDrillRequest();
      });
    });
  }

  private record(event: ReviveEvent): void {
    writeAppEvent(event);
    if (event.kind === 'trail' && this.page !== undefined && this.view !== undefined) {
      this.trail = this.page.trail();
    }
  }

  /** A drill needs a picture to start from; a refusal does not wait. */
  private answerDrillRequest(): void {
    if (BuildProfile.DEBUG && drillRequests.takeLeave()) {
      this.page?.release();
      return;
    }
    if (this.view === undefined || (BuildProfile.DEBUG && this.view.state !== 'READY')) {
      return;
    }
    const request = drillRequests.take();
    if (request === undefined) {
      return;
    }
    if (this.drill === undefined) {
      this.page?.note('DRILL_REFUSED', 'release build');
    } else {
      this.drill.start(request);
    }
  }
}

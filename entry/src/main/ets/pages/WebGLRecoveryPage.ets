import { webview } from '@kit.ArkWeb';
import BuildProfile from 'BuildProfile';
import { RevivePage, ReviveWeb } from 'scenerevive';
import type { ReviveEvent, ReviveOptions, TrailEntry, ViewModel } from 'scenerevive';
import { DrillBar } from '../components/DrillBar';
import { Figures } from '../components/Figures';
import { StatusBar } from '../components/StatusBar';
import { TrailList } from '../components/TrailList';
import { writeAppEvent } from '../model/appEvents';
import { DebugDrill, isUnderWay } from '../model/DebugDrill';
import type { DrillProgress } from '../model/DebugDrill';
import { DEFAULT_DRILL, drillRequests } from '../model/DrillRequests';

@Entry
@Component
struct WebGLRecoveryPage {
  @State view: ViewModel | undefined = undefined;
  @State trail: TrailEntry[] = [];
  @State outageMs: number | undefined = undefined;
  @State progress: DrillProgress | undefined = undefined;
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

      Column() {
        if (this.progress !== undefined) {
          DrillBar({ progress: this.progress })
        }
      }
      .width('100%')

      if (this.view !== undefined) {
        StatusBar({ view: this.view })
        Stack() {
          TrailList({ entries: this.trail })
        }
        .width('100%')
        .layoutWeight(1)

        Figures({ view: this.view, outageMs: this.outageMs })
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
        .enabled(this.view?.state === 'READY' && !isUnderWay(this.progress))
        .layoutWeight(1)
        .onClick(() => this.drill?.loseContext())
      Button(isUnderWay(this.progress) ? $r('app.string.stop_drill') : $r('app.string.run_drill', DEFAULT_DRILL.rounds))
        .id('run-drill')
        .fontSize(14)
        .enabled(isUnderWay(this.progress) ? this.progress?.phase === 'running' : this.view?.state === 'READY')
        .layoutWeight(1)
        .onClick(() => isUnderWay(this.progress) ? this.drill?.stop() : this.drill?.start(DEFAULT_DRILL))
    }
    .padding({ right: 12, bottom: 12, left: 12 })
    .width('100%')
  }

  private connectPage(page: RevivePage): void {
    this.page = page;
    if (BuildProfile.DEBUG) {
      this.drill = new DebugDrill(this.controller, page, (progress: DrillProgress): void => {
        this.progress = progress;
      });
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
    if (this.page === undefined || this.view === undefined) {
      return;
    }
    if (event.trail !== undefined) {
      this.drill?.readTrail(event.trail);
      this.trail = this.page.trail();
    }
    if (event.incident !== undefined) {
      this.outageMs = event.incident.outcome === 'recovered' ? event.incident.outageMs : undefined;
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

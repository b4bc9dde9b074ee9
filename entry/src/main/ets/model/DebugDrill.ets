import { webview } from '@kit.ArkWeb';
import { RevivePage } from 'scenerevive';
import type { TrailEntry } from 'scenerevive';
import type { DrillRequest } from './DrillRequests';

/** How the viewer's debug bundle writes a drill's progress to its console. */
const PROGRESS = new RegExp('^SceneRevive (DRILL\\w*) (.*)$', 's');

/** A drill is `stopping` until its round is over, and `aborted` if its page has gone. */
export type DrillPhase = 'running' | 'stopping' | 'ended' | 'aborted' | 'refused';

export interface DrillProgress {
  phase: DrillPhase;
  rounds: number;
  played: number;
  failed: number;
}

export function isUnderWay(progress: DrillProgress | undefined): boolean {
  return progress?.phase === 'running' || progress?.phase === 'stopping';
}

/** Starts the faults that the viewer's debug bundle holds, and copies their progress into the trail. */
export class DebugDrill {
  private readonly controller: webview.WebviewController;
  private readonly page: RevivePage;
  private readonly onProgress: (progress: DrillProgress) => void;
  private progress: DrillProgress = { phase: 'ended', rounds: 0, played: 0, failed: 0 };

  constructor(controller: webview.WebviewController, page: RevivePage, onProgress: (progress: DrillProgress) => void) {
    this.controller = controller;
    this.page = page;
    this.onProgress = onProgress;
  }

  loseContext(): void {
    this.call('fault("lose")');
  }

  start(request: DrillRequest): void {
    if (isUnderWay(this.progress)) {
      this.page.note('DRILL_REFUSED', 'a drill is running');
      return;
    }
    this.progress = { phase: 'running', rounds: request.rounds, played: 0, failed: 0 };
    this.onProgress(this.progress);
    this.page.note('DRILL_START', `rounds:${request.rounds} faults:${request.faults} seed:${request.seed}`);
    this.call(`drill(${request.rounds}, ${JSON.stringify(request.faults)}, ${request.seed})`);
  }

  stop(): void {
    this.update('stopping');
    this.call('stop()');
  }

  readConsole(text: string): void {
    const line = PROGRESS.exec(text);
    if (line !== null) {
      // The log escapes an equals sign inside a value, which is hard to read.
      this.record(line[1], line[2].replaceAll('=', ':'));
    }
  }

  /** The drill runs in the page, so a page that has gone cannot tell of its end. */
  readTrail(entry: TrailEntry): void {
    if (isUnderWay(this.progress) && (entry.name === 'PAGE_DIED' || entry.name === 'PAGE_RETIRED')) {
      this.record('DRILL_ABORTED', `round:${this.progress.played + 1}/${this.progress.rounds} the page ended`);
    }
  }

  private record(name: string, detail: string): void {
    this.page.note(name, detail);
    switch (name) {
      case 'DRILL':
        this.update(this.progress.phase, 1, detail.includes(' ok:false') ? 1 : 0);
        break;
      case 'DRILL_END':
        this.update('ended');
        break;
      case 'DRILL_ABORTED':
        this.update('aborted');
        break;
      case 'DRILL_REFUSED':
        this.update('refused');
        break;
    }
  }

  private update(phase: DrillPhase, played: number = 0, failed: number = 0): void {
    const last = this.progress;
    if (isUnderWay(last)) {
      this.progress = { phase: phase, rounds: last.rounds, played: last.played + played, failed: last.failed + failed };
      this.onProgress(this.progress);
    }
  }

  private async call(method: string): Promise<void> {
    try {
      await this.controller.runJavaScript(`window.viewerDebug.${method}`);
    } catch (error) {
      this.record('DRILL_REFUSED', (error as Error).message);
    }
  }
}

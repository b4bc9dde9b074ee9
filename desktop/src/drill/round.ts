// One round: a fault, and the wait for READY.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEATH_CAUSES, RELOAD_CAUSES } from '../../../web/src/generated/wire.ts';
import type { Check, PageFault } from '../../../web/src/testing/api.ts';
import type { ViewModel } from '../ark/index.ts';
import type { TrailRecord } from '../host/component.ts';
import { until } from '../wait.ts';
import { check, type Evidence, type Holdings, holdings, newDocumentEvidence, oneCommit } from './evidence.ts';
import { type Fault, MAY_END_THE_DOCUMENT } from './faults.ts';
import { drag, OUT_AND_BACK } from './gesture.ts';
import { lateReadyOf, leaveAtLoss, sendLateReady } from './leave.ts';
import { type OutageShot, OutageWatch } from './outage.ts';
import { finishLoad } from './page-load.ts';
import type { Snapshot } from './page-state.ts';
import type { Testbed } from './testbed.ts';

export interface RoundStart {
  opening: Snapshot;
  current: Snapshot;
  /** How many uploads a load of the page makes. */
  uploads: number;
  /** From 0 to 1: how far into a gesture, a change or a load the fault comes. */
  moment: number;
}

const RECOVERY_TIMEOUT_MS = 90_000;
/** Chromium's block lasts two minutes. */
const BLOCK_TIMEOUT_MS = 200_000;
/** How long a page may take to notice a loss, or stand in REPLAYING without a draw call. */
const SILENCE_MS = 10_000;
const HIDDEN_MS = 200;
/** A view makes its poster and its checkpoint within this time of a change. */
const CHANGE_MS = 400;

export class Round {
  readonly problems: string[] = [];
  outage: OutageShot[] = [];
  evidence?: Evidence;
  /** The view is in another document than before. */
  reloaded = false;
  private before!: Holdings;
  /** For a new document: the checks that the fault makes in its own way. */
  private knownChecks: Check[] = [];
  private outageWatch?: OutageWatch;
  private fillsScreen = false;
  private faultAt = 0;
  private readyAt = 0;
  /** READY lines before this place in the trail are not the recovery. */
  private from = 0;

  constructor(
    private readonly testbed: Testbed,
    readonly fault: Fault,
    private readonly start: RoundStart,
  ) {}

  /** A first visit has no checkpoint, and only the runtime's checkpoint holds a camera. */
  get expected(): Snapshot {
    const isFirstVisit = this.fault === 'leave' || this.fault === 'crash-in-load';
    return isFirstVisit || (this.reloaded && this.testbed.mode !== 'runtime') ? this.start.opening : this.start.current;
  }

  async play(): Promise<void> {
    const { testbed, fault } = this;
    const { width, height } = await testbed.area();
    this.fillsScreen = width === testbed.size.width && height === testbed.size.height;
    if (MAY_END_THE_DOCUMENT.includes(fault)) await testbed.app.call('skipToHealthy');
    await testbed.awaitIdle();
    if (fault === 'blocked') await this.crashOnce();
    this.before = await holdings(testbed);
    this.from = testbed.trail.length;
    try {
      await this.cause();
      await this.awaitReady();
    } finally {
      this.outage = (await this.outageWatch?.stop()) ?? [];
    }
    if (fault === 'blocked' && !this.lines('BLOCKED').length) this.problems.push('Chromium did not block WebGL');
    this.reloaded = (await testbed.probe('status')).documentId !== this.before.documentId;
    if (this.reloaded && testbed.mode === 'own') await testbed.probe('registerOwnView');
    if (!this.reloaded) this.evidence = await this.sameDocumentEvidence();
  }

  /** A new document is counted only once its picture rests: while it loads, it runs loops that do not last. */
  async collectEvidence(): Promise<void> {
    this.evidence ??= await newDocumentEvidence(
      this.testbed,
      this.before,
      this.commits(),
      this.deathCause(),
      this.knownChecks,
    );
  }

  /** The lines of the drilled task with this name, since the fault. */
  lines(name: string): TrailRecord[] {
    const { trail, taskId } = this.testbed;
    return trail.slice(this.from).filter((line) => line.name === name && line.taskId === taskId);
  }

  /** The READY commits of the last epoch. */
  commits(): number {
    const epochs = this.lines('READY').map(({ view }) => `${view?.pageEpoch}/${view?.contextEpoch}`);
    return epochs.filter((epoch) => epoch === epochs.at(-1)).length;
  }

  /** The page's own figure, or the drill's where a document has ended. */
  restoreMs(view: ViewModel | null): number | null {
    if (this.fault === 'crash-in-load') return view?.restoreMs ?? null;
    return (this.reloaded ? undefined : view?.restoreMs) ?? this.readyAt - this.faultAt;
  }

  deathCause(): string | undefined {
    const causes = this.testbed.trail.slice(this.from).map(({ view }) => view?.cause);
    return causes.find((cause) => cause && DEATH_CAUSES.includes(cause));
  }

  private async cause(): Promise<void> {
    const { testbed, fault } = this;
    if (fault === 'leave') return this.leaveAndReturn();
    if (fault === 'crash-in-load') return this.crashInLoad();
    if (fault === 'crash-in-gesture') return this.crashInGesture();
    if (fault === 'crash-in-change') return this.crashInChange();
    await this.begin();
    switch (fault) {
      case 'gpu-crash':
      case 'blocked':
        return this.crash();
      case 'lose-hidden':
        await this.loseHidden();
        return this.watchOutage();
      case 'render-kill':
        await testbed.app.call('killRenderProcess');
        return this.watchOutage();
      case 'app-kill':
        await testbed.poll();
        await testbed.app.kill();
        await testbed.startApp();
        await testbed.open();
        // The poster is on disk, and the app draws its own background until it has been read.
        await until('the stored checkpoint', async () => (await testbed.poll()).stats.checkpointBytes > 0, SILENCE_MS);
        return this.watchOutage();
      default:
        return this.inject(fault);
    }
  }

  private async begin(): Promise<void> {
    if (this.testbed.hasView) await this.testbed.probe('begin');
    this.faultAt = Date.now();
  }

  /** With `samePicture` false the poster may be of another moment, and need only be a picture. */
  private watchOutage(samePicture = true): void {
    const picture = samePicture ? this.start.current.picture : undefined;
    this.outageWatch = new OutageWatch(this.testbed, picture, this.fillsScreen);
  }

  private async awaitLoss(): Promise<void> {
    const isReported = async (): Promise<boolean> => {
      await this.testbed.poll();
      return ['LOST', 'QUIESCED', 'FAILED', 'READY', 'RELEASED'].some((name) => this.lines(name).length > 0);
    };
    await until('the loss', isReported, SILENCE_MS).catch(() => {
      const where = this.testbed.hasView ? '' : ': the page draws in a frame or a worker, and has no view there';
      throw new Error(`no view reported the loss${where}`);
    });
  }

  private async crash(samePicture = true): Promise<void> {
    await this.testbed.app.call('crashGpu');
    await this.awaitLoss();
    this.watchOutage(samePicture);
  }

  private async inject(fault: PageFault): Promise<void> {
    const injected = this.testbed.probe('inject', fault);
    // Some faults strike twice, and the outage begins with the first.
    const reported = this.awaitLoss().then(() => this.watchOutage(fault !== 'lose-in-parse'));
    await Promise.all([injected, reported]);
  }

  private async crashOnce(): Promise<void> {
    await this.testbed.probe('begin');
    await this.testbed.app.call('crashGpu');
    await this.testbed.probe('finish');
    await this.testbed.awaitIdle();
  }

  private async crashInGesture(): Promise<void> {
    // The pointer has moved before the crash, and moves again after it.
    const crashBefore = 2 + Math.floor(this.start.moment * (OUT_AND_BACK.length - 4));
    await drag(this.testbed, OUT_AND_BACK, async (move) => {
      if (move !== crashBefore) return;
      await this.begin();
      await this.crash(false);
    });
  }

  /** The view changes to its present camera and selection from others, and the crash comes before it has settled. */
  private async crashInChange(): Promise<void> {
    const { testbed } = this;
    const { current, moment } = this.start;
    const goAndReturn = async (): Promise<void> => {
      await testbed.probe('vary', moment);
      await testbed.probe('settle');
      await testbed.probe('show', current.view?.camera, current.view?.selected ?? null);
    };
    // Engines make objects lazily, and those of the other pose are no leak.
    await goAndReturn();
    await testbed.probe('settle');
    await this.begin();
    await goAndReturn();
    await sleep(moment * CHANGE_MS);
    this.faultAt = Date.now();
    await this.crash(false);
  }

  private async crashInLoad(): Promise<void> {
    const { testbed } = this;
    const { uploads, moment, opening } = this.start;
    if (uploads === 0) throw new Error('crash-in-load: the page uploads nothing while it loads');
    await testbed.reset();
    await testbed.poll();
    this.from = testbed.trail.length;
    const upload = 1 + Math.floor(moment * uploads);
    await testbed.open(upload);
    await finishLoad(testbed, opening.picture);
    const isLost = async (): Promise<unknown> => (await testbed.pageStatus())?.lostInLoad || this.deathCause();
    const lost = await until('the crash to reach the page', isLost, SILENCE_MS).then(Boolean, () => false);
    this.knownChecks = [check('event-came', lost, `the crash at upload ${upload} of ${uploads} took the context`)];
  }

  private async loseHidden(): Promise<void> {
    const { testbed } = this;
    await testbed.app.call('setVisible', false);
    await until('the page to hide', async () => (await testbed.probe('status')).hidden, SILENCE_MS).catch(() => {
      throw new Error("the browser did not hide the page; Chromium's headless shell cannot");
    });
    await testbed.probe('inject', 'lose');
    await this.awaitLoss();
    await sleep(HIDDEN_MS);
    await testbed.poll();
    if (this.lines('RESTORING').length > 0 && testbed.mode !== 'own') {
      this.problems.push('the view took a context while it was hidden');
    }
    this.faultAt = Date.now();
    await testbed.app.call('setVisible', true);
  }

  private async leaveAndReturn(): Promise<void> {
    const { testbed } = this;
    const lateReady = await lateReadyOf(testbed);
    const { checks, couldReport } = await leaveAtLoss(testbed, lateReady);
    if (couldReport) this.problems.push('the page that was left could still report');
    const lost = this.lines('LOST').length + this.lines('QUIESCED').length;
    this.knownChecks = [check('event-came', lost > 0, 'the user left as the loss was reported'), ...checks];
    await testbed.reset();
    this.faultAt = Date.now();
    await testbed.open();
    // A page may need `--act` to show its view at all.
    if (!testbed.page.hasAct && testbed.mode !== 'own') await this.awaitReady();
    await finishLoad(testbed, this.start.opening.picture);
    if (await sendLateReady(testbed, lateReady)) this.problems.push("the old document's late READY was accepted");
  }

  private async awaitReady(): Promise<void> {
    const { testbed } = this;
    let lastDraw = { draws: -1, at: 0 };
    const isBack = async (): Promise<boolean> => {
      const { view } = await testbed.poll();
      if (view?.state === 'FAILED' && !RELOAD_CAUSES.some((cause) => cause === view.cause)) {
        throw new Error(`the view FAILED: ${view.cause}${view.detail ? `, ${view.detail}` : ''}`);
      }
      if (view?.state === 'BLOCKED') await testbed.scrollToView();
      if (view?.state === 'REPLAYING' && testbed.mode === 'watch') {
        const draws = (await testbed.pageStatus())?.drawCalls ?? -1;
        if (draws !== lastDraw.draws) lastDraw = { draws, at: performance.now() };
        if (draws >= 0 && performance.now() - lastDraw.at > SILENCE_MS) {
          throw new Error('the view stayed in REPLAYING behind its poster: the page did not draw again');
        }
      }
      return view?.state === 'READY' && view.cover === 'none' && this.lines('READY').length > 0;
    };
    await until('READY', isBack, this.fault === 'blocked' ? BLOCK_TIMEOUT_MS : RECOVERY_TIMEOUT_MS);
    this.readyAt ||= Date.now();
  }

  private async sameDocumentEvidence(): Promise<Evidence> {
    if (!this.testbed.hasView) return { checks: [oneCommit(this.commits())], leakDelta: null };
    const { checks, leakDelta, leaks } = await this.testbed.probe('finish');
    if (leaks.length > 0) this.problems.push(`leaked ${leaks.join(', ')}`);
    return { checks, leakDelta };
  }
}

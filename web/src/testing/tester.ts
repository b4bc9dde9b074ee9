import { ORIGINAL_LIMIT_MS } from '../gpu/original-context.ts';
import type { InspectedView, Inspector } from '../view/inspection.ts';
import type { Census, PageFault, RoundEvidence, Testing, ViewStatus } from './api.ts';
import { Audit, canvasesUnder, growth } from './audit.ts';
import { Faults } from './faults.ts';
import { Frames } from './frames.ts';
import type { ContextLifetime } from './gpu-census.ts';
import { HeldClock } from './held-clock.ts';
import { Round, statusOf } from './round.ts';
import { vary } from './vary.ts';

/** Long enough for a large scene on a slow software renderer. */
const TIMEOUT_MS = 90_000;
const POLL_MS = 20;
/** A view that draws on and on, such as one with a video, may always have work due. This much counts as its rest. */
const NEVER_IDLE = { ms: 3000, frames: 5 };
/** Views whose frames are drawn by the app's own loop, on the app's own clock. */
const APP_DRIVEN = ['attach', 'watch', 'uncovered'];

/** The page's one inspector: views register with it, and tests drive it. */
export class Tester implements Testing, Inspector {
  private readonly views = new Set<InspectedView>();
  private readonly frames: Frames = new Frames(() => (this.appDrawsAll() ? this.clock.time : null));
  private readonly audit = new Audit(this.frames, this.views);
  private readonly clock: HeldClock = new HeldClock(this.frames, this.audit.gpu);
  private readonly faults = new Faults(this.audit.gpu);
  private readonly rounds = new WeakMap<InspectedView, Round>();
  /** What a view held when it last left READY: the baseline for a loss that nobody planned. */
  private readonly lastReady = new WeakMap<InspectedView, Pick<Round, 'baseline' | 'quality'>>();

  register(view: InspectedView): void {
    this.views.add(view);
    if (this.clock.time !== null) view.pause(true);
    let readyOn: ContextLifetime | undefined;
    let { quality } = view;
    const stop = view.observe((change) => {
      this.rounds.get(view)?.record(change);
      if (readyOn && change.state !== 'READY')
        this.lastReady.set(view, { baseline: this.audit.counts(readyOn), quality });
      ({ quality } = view);
      readyOn = change.state === 'READY' ? this.lifetimeOf(view) : undefined;
      if (change.state === 'REPLAYING' && this.appDrawsAll()) void this.clock.runUntilDrawn(view);
      if (change.state !== 'RELEASED') return;
      this.views.delete(view);
      stop();
    });
  }

  leakDelta(view: InspectedView): number | undefined {
    const before = this.openRound(view) ?? this.lastReady.get(view);
    const now = this.audit.counts(this.lifetimeOf(view));
    return before && growth(before.baseline, now, before.quality === view.quality).leakDelta;
  }

  injected(view: InspectedView): boolean {
    return this.openRound(view)?.injected ?? false;
  }

  expectsLoss(view: InspectedView): boolean {
    return this.openRound(view) !== undefined;
  }

  census(): Census {
    return this.audit.census();
  }

  drawCalls(): number {
    return this.audit.gpu.draws;
  }

  view(taskId?: string): InspectedView | undefined {
    const views = [...this.views];
    if (taskId !== undefined) return views.find((view) => view.taskId === taskId);
    if (views.length < 2) return views[0];
    const inPageOrder = canvasesUnder(document).flatMap((canvas) =>
      views.filter((view) => view.originalCanvas === canvas),
    );
    return inPageOrder[0] ?? views[0];
  }

  status(taskId?: string): ViewStatus | null {
    const view = this.view(taskId);
    return view ? statusOf(view) : null;
  }

  pause(paused: boolean): void {
    // Paused from the start, every load of the page is held at the same time, and so shows the same picture.
    this.clock.time = paused ? (this.clock.time ?? (this.views.size > 0 ? performance.now() : 0)) : null;
    for (const view of this.views) view.pause(paused);
  }

  async advance(ms: number, taskId?: string): Promise<void> {
    const view = this.required(taskId);
    if (this.clock.time === null || !this.appDrawsAll()) return;
    this.clock.time += ms;
    const drawn = this.clock.runUntilDrawn(view);
    view.invalidate();
    await drawn;
  }

  vary(seed: number, taskId?: string): void {
    vary(this.required(taskId), seed);
  }

  async settle(taskId?: string, timeoutMs = TIMEOUT_MS): Promise<ViewStatus> {
    return statusOf(await this.restAfter(-1, taskId, timeoutMs));
  }

  begin(taskId?: string): void {
    const view = this.required(taskId);
    this.rounds.set(view, new Round(view, this.audit));
  }

  async inject(fault: PageFault, taskId?: string): Promise<void> {
    const view = this.required(taskId);
    const round = this.openRound(view) ?? new Round(view, this.audit);
    this.rounds.set(view, round);
    round.injected = true;
    if (fault === 'never-restored') round.originalMayReturn = false;
    await this.faults.inject(fault, view);
  }

  async finish(taskId?: string, timeoutMs = TIMEOUT_MS): Promise<RoundEvidence> {
    const view = this.required(taskId);
    const round = this.rounds.get(view);
    if (!round) throw new Error('no round has begun');
    try {
      await this.restAfter(round.before.contextEpoch, taskId, timeoutMs);
      // A round ends on the app's own canvas, if the browser gives that back.
      const deadline = performance.now() + ORIGINAL_LIMIT_MS;
      while (view.canvas !== view.originalCanvas && round.originalMayReturn && performance.now() < deadline) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
      await this.restAfter(round.before.contextEpoch, taskId, timeoutMs);
      return await round.judge();
    } finally {
      this.rounds.delete(view);
    }
  }

  /** Waits until the view is READY and at rest, in a later epoch than `epoch`. */
  private async restAfter(epoch: number, taskId: string | undefined, timeoutMs: number): Promise<InspectedView> {
    const deadline = performance.now() + timeoutMs;
    let ready: { at: number; frames: number } | undefined;
    const resting = (view?: InspectedView): boolean => {
      if (view?.state !== 'READY' || view.epoch <= epoch) ready = undefined;
      else ready ??= { at: performance.now(), frames: view.frames };
      if (!view || !ready) return false;
      return (
        view.settled || (performance.now() - ready.at > NEVER_IDLE.ms && view.frames - ready.frames > NEVER_IDLE.frames)
      );
    };
    for (;;) {
      const view = this.view(taskId);
      if (resting(view) && view) {
        // A frame may have been asked for, and may bring more to do.
        await this.frames.next();
        await new Promise((resolve) => setTimeout(resolve));
        if (resting(view)) return view;
      }
      if (view?.state === 'FAILED' && view.epoch > epoch) throw new Error(`the view FAILED in epoch ${view.epoch}`);
      if (performance.now() > deadline) {
        const where = view
          ? `is ${view.state} in epoch ${view.epoch}, ${view.settled ? 'at' : 'not at'} rest`
          : 'has not registered';
        throw new Error(`after ${timeoutMs} ms the view ${where}`);
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  private required(taskId?: string): InspectedView {
    const view = this.view(taskId);
    if (!view) throw new Error(taskId ? `the page has no view with task id ${taskId}` : 'the page has no view');
    return view;
  }

  private openRound(view: InspectedView): Round | undefined {
    const round = this.rounds.get(view);
    return round?.recovered ? undefined : round;
  }

  private lifetimeOf(view: InspectedView): ContextLifetime | undefined {
    return view.context ? this.audit.gpu.lifetimeOf(view.context) : undefined;
  }

  private appDrawsAll(): boolean {
    return this.views.size > 0 && [...this.views].every((view) => APP_DRIVEN.includes(view.kind));
  }
}

import type { InspectedView } from '../view/inspection.ts';
import type { Change, Quality } from '../view/types.ts';
import type { Check, RoundEvidence, ViewStatus } from './api.ts';
import { type Audit, type Counts, growth } from './audit.ts';
import type { ContextLifetime } from './gpu-census.ts';

const { gc } = globalThis as { gc?: (options: object) => Promise<void> };
/** Only a browser that was started with `--js-flags=--expose-gc` has it. */
const collectGarbage = gc && ((): Promise<void> => gc({ type: 'major', execution: 'async' }));

export function statusOf(view: InspectedView): ViewStatus {
  const { taskId, state, epoch, frames, selected, camera } = view;
  return { taskId, state, contextEpoch: epoch, frames, selected, camera };
}

/** One planned fault and the recovery from it, as the browser saw them. */
export class Round {
  readonly before: ViewStatus;
  readonly baseline: Counts;
  readonly quality: Quality;
  /** The fault came from `inject`, and not from outside the page. */
  injected = false;
  originalMayReturn: boolean;
  /** Every context that the view has held in this round, oldest first. */
  private readonly lifetimes = new Set<ContextLifetime>();
  private readonly commits = new Map<number, number>();
  private viewLosses = 0;
  private last: Pick<Change, 'state' | 'epoch'>;

  constructor(
    private readonly view: InspectedView,
    private readonly audit: Audit,
  ) {
    this.before = statusOf(view);
    this.quality = view.quality;
    this.originalMayReturn = view.canvas === view.originalCanvas;
    this.last = { state: view.state, epoch: view.epoch };
    this.baseline = audit.countsAtRest(this.trackContext());
  }

  get recovered(): boolean {
    return this.commits.size > 0;
  }

  record(change: Change): void {
    this.trackContext();
    const moved = change.state !== this.last.state || change.epoch !== this.last.epoch;
    this.last = change;
    if (moved && change.state === 'LOST') this.viewLosses++;
    if (
      change.state === 'READY' &&
      change.epoch > this.before.contextEpoch &&
      (moved || change.restoreMs !== undefined)
    ) {
      this.commits.set(change.epoch, (this.commits.get(change.epoch) ?? 0) + 1);
    }
  }

  async judge(): Promise<RoundEvidence> {
    const current = this.trackContext();
    const counts = await this.audit.lastingCounts(current, this.baseline);
    await collectGarbage?.();
    const [first] = this.lifetimes;
    const old = [...this.lifetimes].filter((lifetime) => lifetime !== current);
    const sum = (count: (lifetime: ContextLifetime) => number): number =>
      old.reduce((total, lifetime) => total + count(lifetime), 0);
    const events = sum((lifetime) => Number(lifetime.ended));
    const lateDraws = sum((lifetime) => lifetime.drawsAfterEnd);
    const left = collectGarbage ? sum((lifetime) => lifetime.retained().length) : 0;
    const total = sum((lifetime) => lifetime.objects.size);
    const staleUses = sum((lifetime) => lifetime.staleUses);
    const commits = this.commits.get(this.view.epoch) ?? 0;
    const extraLoops = (counts.get('frame loop') ?? 0) - (this.baseline.get('frame loop') ?? 0);
    const checks: Check[] = [
      {
        name: 'event-came',
        ok: events > 0 && this.viewLosses > 0,
        detail: `browser losses ${events}, view losses ${this.viewLosses}`,
      },
      {
        name: 'old-loop-stopped',
        ok: lateDraws === 0 && extraLoops <= 0,
        detail: `draws on a lost context ${lateDraws}, extra loops ${Math.max(0, extraLoops)}`,
      },
      {
        name: 'old-resources-zero',
        ok: old.length > 0 && left + staleUses === 0,
        detail: `objects left ${collectGarbage ? `${left} of ${total}` : 'not counted'}, dead handles used ${staleUses}`,
      },
      {
        name: 'new-context',
        ok: current !== first && current?.alive === true,
        detail: `contexts built ${this.lifetimes.size - 1}, objects on the last ${current?.objects.size ?? 0}`,
      },
      { name: 'one-commit', ok: commits === 1, detail: `READY commits ${commits} in epoch ${this.view.epoch}` },
    ];
    return {
      before: this.before,
      after: statusOf(this.view),
      checks,
      commits,
      ...growth(this.baseline, counts, this.quality === this.view.quality),
    };
  }

  private trackContext(): ContextLifetime | undefined {
    const lifetime = this.view.context ? this.audit.gpu.lifetimeOf(this.view.context) : undefined;
    if (lifetime) this.lifetimes.add(lifetime);
    return lifetime;
  }
}

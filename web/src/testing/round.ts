import type { InspectedView } from '../view/inspection.ts';
import type { Change, Quality } from '../view/types.ts';
import type { Check, RoundEvidence, ViewStatus } from './api.ts';
import { type Audit, growth, type Tally } from './audit.ts';
import type { Life } from './gpu-census.ts';

export function statusOf(view: InspectedView): ViewStatus {
  const { taskId, state, epoch, frames, selected, camera } = view;
  return { taskId, state, contextEpoch: epoch, frames, selected, camera };
}

/** One planned fault and the recovery from it, as the browser saw them. */
export class Round {
  readonly before: ViewStatus;
  readonly baseline: Tally;
  readonly quality: Quality;
  /** Every context that the view has held in this round, oldest first. */
  private readonly lives = new Set<Life>();
  private readonly commits = new Map<number, number>();
  private heardLosses = 0;
  private last: Pick<Change, 'state' | 'epoch'>;

  constructor(
    private readonly view: InspectedView,
    private readonly audit: Audit,
  ) {
    this.before = statusOf(view);
    this.quality = view.quality;
    this.last = { state: view.state, epoch: view.epoch };
    this.baseline = audit.tallyAtRest(this.noteLife());
  }

  get recovered(): boolean {
    return this.commits.size > 0;
  }

  hear(change: Change): void {
    this.noteLife();
    const moved = change.state !== this.last.state || change.epoch !== this.last.epoch;
    this.last = change;
    if (moved && change.state === 'LOST') this.heardLosses++;
    if (
      change.state === 'READY' &&
      change.epoch > this.before.contextEpoch &&
      (moved || change.restoreMs !== undefined)
    ) {
      this.commits.set(change.epoch, (this.commits.get(change.epoch) ?? 0) + 1);
    }
  }

  judge(): RoundEvidence {
    const current = this.noteLife();
    const [first] = this.lives;
    const old = [...this.lives].filter((life) => life !== current);
    const sum = (count: (life: Life) => number): number => old.reduce((total, life) => total + count(life), 0);
    const events = sum((life) => Number(life.ended));
    const lateDraws = sum((life) => life.drawsAfterEnd);
    const left = sum((life) => (life.alive ? life.total : 0));
    const staleUses = sum((life) => life.staleUses);
    const commits = this.commits.get(this.view.epoch) ?? 0;
    const tally = this.audit.tallyAtRest(current);
    const extraLoops = (tally.get('frame loop') ?? 0) - (this.baseline.get('frame loop') ?? 0);
    const checks: Check[] = [
      {
        name: 'event-came',
        ok: events > 0 && this.heardLosses > 0,
        detail: `browser losses ${events}, view losses ${this.heardLosses}`,
      },
      {
        name: 'old-loop-stopped',
        ok: lateDraws === 0 && extraLoops <= 0,
        detail: `draws on a lost context ${lateDraws}, extra loops ${Math.max(0, extraLoops)}`,
      },
      {
        name: 'old-resources-zero',
        ok: old.length > 0 && left + staleUses === 0,
        detail: `objects left ${left} of ${sum((life) => life.total)}, dead handles used ${staleUses}`,
      },
      {
        name: 'new-context',
        ok: current !== first && current?.alive === true,
        detail: `contexts built ${this.lives.size - 1}, objects on the last ${current?.total ?? 0}`,
      },
      { name: 'one-commit', ok: commits === 1, detail: `READY commits ${commits} in epoch ${this.view.epoch}` },
    ];
    return {
      before: this.before,
      after: statusOf(this.view),
      checks,
      commits,
      ...growth(this.baseline, tally, this.quality === this.view.quality),
    };
  }

  private noteLife(): Life | undefined {
    const life = this.view.context ? this.audit.gpu.lifeOf(this.view.context) : undefined;
    if (life) this.lives.add(life);
    return life;
  }
}

import type { Epoch } from '../../recovery/epoch.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import type { Site, Way } from './backend.ts';

/** A GPU process that is starting again refuses for a moment. At the core's pace this is a second and a half. */
const PATIENT_REFUSALS = 5;
/** Losses in a row, with no picture between them, after which the next way gets its turn. */
const MAX_LOSSES = 3;
/** What Chromium says during its two-minute block, which is waited out. */
const BLOCKED = /was blocked/;

/** A view's ways of drawing, best first. Each epoch takes the best that is to be had. */
export class Chain {
  readonly ways: readonly Way[];
  readonly #site: Site;
  readonly #losses = new Map<Way, number>();
  #lastUsed: Way | undefined;
  #refusals = 0;

  constructor(ways: readonly Way[], site: Site) {
    this.ways = ways;
    this.#site = site;
  }

  /** Throws `no-context` while asking again may help. */
  async open(epoch: Epoch): Promise<{ way: Way; api: unknown }> {
    const refusals: Setback[] = [];
    for (const way of this.ways) {
      try {
        const api = await this.#try(way, epoch);
        epoch.signal.throwIfAborted();
        for (const other of this.ways) if (other !== way) other.quiesce(false);
        this.#lastUsed = way;
        this.#refusals = 0;
        this.#say(refusals.length > 0 ? way.quality : undefined, refusals);
        return { way, api };
      } catch (error) {
        if (epoch.ended || !(error instanceof Setback) || this.#worthWaiting(way, error)) throw error;
        refusals.push(error);
      }
    }
    this.#say('poster', refusals);
    throw refusals.find(({ cause }) => cause === 'no-context') ?? summary(refusals);
  }

  noteLoss(way: Way): void {
    this.#losses.set(way, (this.#losses.get(way) ?? 0) + 1);
  }

  notePicture(way: Way): void {
    this.#losses.delete(way);
  }

  /** Gives every way another chance. */
  forgive(): void {
    this.#losses.clear();
  }

  #try(way: Way, epoch: Epoch): unknown {
    if ((this.#losses.get(way) ?? 0) >= MAX_LOSSES && way !== this.ways.at(-1)) {
      throw new Setback('repeated-loss', 'the context is lost again each time it is restored');
    }
    return way.open(epoch, this.#site);
  }

  #worthWaiting(way: Way, { cause, message }: Setback): boolean {
    if (cause !== 'no-context') return false;
    return BLOCKED.test(message) || (way === this.#lastUsed && this.#refusals++ < PATIENT_REFUSALS);
  }

  #say(quality: Way['quality'] | undefined, refusals: Setback[]): void {
    const why = refusals.length > 0 ? summary(refusals) : undefined;
    this.#site.host.fallBack(quality, why?.cause, why?.message);
  }
}

/** All the reasons, under the cause that tells most. */
function summary(refusals: Setback[]): Setback {
  const telling = refusals.find(({ cause }) => cause !== 'no-context' && cause !== 'webgl-unavailable');
  return new Setback((telling ?? refusals[0]).cause, refusals.map(({ message }) => message).join('; '));
}

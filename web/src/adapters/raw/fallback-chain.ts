import type { Quality } from '../../generated/wire.ts';
import { isCrashBlock } from '../../recovery/crash-counter.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { LossCounter, repeatedLossError } from '../../recovery/loss-counter.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import type { Backend, BackendHost } from './backend.ts';

/** A GPU process that is starting again refuses for a moment. At the state machine's pace this is 1.5 s. */
const RETRIES_OF_LAST_USED = 5;

/** A view's backends, best first. Each epoch takes the best that is to be had. */
export class FallbackChain {
  readonly backends: readonly Backend[];
  readonly #host: BackendHost;
  readonly #losses = new Map<Backend, LossCounter>();
  #lastUsed: Backend | undefined;
  #retries = 0;

  constructor(backends: readonly Backend[], host: BackendHost) {
    this.backends = backends;
    this.#host = host;
  }

  /** Throws `no-context` while asking again may help. */
  async open(epoch: Epoch): Promise<{ backend: Backend; api: unknown }> {
    const refusals: RecoveryError[] = [];
    for (const backend of this.backends) {
      try {
        if (this.lossesOf(backend).shouldFallBack && backend !== this.backends.at(-1)) throw repeatedLossError();
        const api = await backend.open(epoch, this.#host);
        epoch.signal.throwIfAborted();
        for (const other of this.backends) if (other !== backend) other.quiesce(false);
        this.#lastUsed = backend;
        this.#retries = 0;
        this.#setFallback(refusals.length > 0 ? backend.quality : undefined, refusals);
        return { backend, api };
      } catch (error) {
        if (epoch.ended || !(error instanceof RecoveryError) || this.#worthWaiting(backend, error)) throw error;
        refusals.push(error);
      }
    }
    this.#setFallback('poster', refusals);
    throw refusals.find(({ cause }) => cause === 'no-context') ?? summary(refusals);
  }

  lossesOf(backend: Backend): LossCounter {
    const losses = this.#losses.get(backend) ?? new LossCounter();
    this.#losses.set(backend, losses);
    return losses;
  }

  /** Gives every backend another chance. */
  resetLosses(): void {
    this.#losses.clear();
  }

  #worthWaiting(backend: Backend, error: RecoveryError): boolean {
    if (error.cause !== 'no-context') return false;
    return isCrashBlock(error) || (backend === this.#lastUsed && this.#retries++ < RETRIES_OF_LAST_USED);
  }

  #setFallback(quality: Quality | undefined, refusals: RecoveryError[]): void {
    const why = refusals.length > 0 ? summary(refusals) : undefined;
    this.#host.view.setFallback(quality, why?.cause, why?.message);
  }
}

/** All the reasons, under the most specific cause. */
function summary(refusals: RecoveryError[]): RecoveryError {
  const specific = refusals.find(({ cause }) => cause !== 'no-context' && cause !== 'webgl-unavailable');
  return new RecoveryError((specific ?? refusals[0]).cause, refusals.map(({ message }) => message).join('; '));
}

import type { GuardedContext } from '../../gpu/guard-registry.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import type { AdapterHost } from '../../view/adapter.ts';
import { ExternalContextAdapter } from '../external-context-adapter.ts';

/** A guarded context of an unchanged page. `drew` says that the view begins in the task of a frame. */
export class WatchAdapter extends ExternalContextAdapter {
  readonly kind = 'watch';
  #drew: boolean;

  constructor(host: AdapterHost, guarded: GuardedContext, drew: boolean, isShown: () => boolean) {
    super(host, guarded, {
      // Nothing here can build the scene again, and this cause asks the app for a reload.
      restoreError: (cause, detail) => new RecoveryError('uncovered-context', `${cause}: ${detail}`),
      // Frameworks force a loss when they unmount, which is no fault.
      handlesLoss: () => {
        if (!isShown()) host.dispose();
        return isShown();
      },
    });
    this.#drew = drew;
  }

  justDrew(): boolean {
    return this.#drew;
  }

  override quiesce(lost: boolean): void {
    this.#drew = false;
    super.quiesce(lost);
  }
}

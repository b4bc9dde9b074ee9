import type { Cause, Quality } from '../generated/wire.ts';

/** Why an epoch cannot go on. With `restart` the view starts over; without it the view is BLOCKED or FAILED. */
export class RecoveryError extends Error {
  override readonly cause: Cause;
  readonly restart: RestartOptions | undefined;

  constructor(cause: Cause, detail: string, restart?: RestartOptions) {
    super(detail);
    this.cause = cause;
    this.restart = restart;
  }
}

/** By default a restart keeps only the visual state, and builds the scene again at the same quality. */
export interface RestartOptions {
  quality?: Quality;
  /** Keep the scene too, and only take another context. */
  keepScene?: boolean;
}

/** Gives an error this `cause`, unless it has its own. */
export function asRecoveryError(error: unknown, cause: Cause): RecoveryError {
  if (error instanceof RecoveryError) return error;
  const wrapped = new RecoveryError(cause, error instanceof Error ? error.message : String(error));
  if (error instanceof Error) wrapped.stack = error.stack;
  return wrapped;
}

/** The `reason` of an error from the ledger or from `assets`, whichever bundle made it. */
export function causeOf(error: unknown): Cause | undefined {
  const reason = (error as { reason?: Cause } | null)?.reason;
  return reason === 'poorer-context' || reason === 'asset-changed' || reason === 'asset-unavailable'
    ? reason
    : undefined;
}

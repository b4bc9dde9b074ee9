import type { Cause, Quality } from '../view/types.ts';

/** Why a driver cannot go on. With a remedy the view starts over; without one it is BLOCKED or FAILED. */
export class Setback extends Error {
  override readonly cause: Cause;
  readonly remedy: Remedy | undefined;

  constructor(cause: Cause, detail: string, remedy?: Remedy) {
    super(detail);
    this.cause = cause;
    this.remedy = remedy;
  }
}

/** Start over with nothing kept but the visual state, at this quality if one is named. */
export interface Remedy {
  quality?: Quality;
  /** Keep the scene too, and only take another context. */
  keepScene?: boolean;
}

/** Blames an error on `cause`, unless it names its own. */
export function asSetback(error: unknown, cause: Cause): Setback {
  if (error instanceof Setback) return error;
  const setback = new Setback(cause, error instanceof Error ? error.message : String(error));
  if (error instanceof Error) setback.stack = error.stack;
  return setback;
}

/** The `reason` of an error from the ledger or from `assets`, whichever bundle made it. */
export function reasonOf(error: unknown): Cause | undefined {
  const reason = (error as { reason?: Cause } | null)?.reason;
  return reason === 'poorer-context' || reason === 'asset-changed' || reason === 'asset-unavailable'
    ? reason
    : undefined;
}

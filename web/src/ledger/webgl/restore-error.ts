export type RestoreReason = 'poorer-context' | 'asset-changed' | 'asset-unavailable' | 'context-lost';

/** Why the ledger could not be put on a context. The message names the resource or the capability. */
export class RestoreError extends Error {
  override readonly name = 'RestoreError';

  constructor(
    readonly reason: RestoreReason,
    message: string,
  ) {
    super(message);
  }
}

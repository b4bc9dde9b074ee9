// All that the rest of the runtime may use of the ledger.
export { Ledger } from './ledger.ts';
export { setBitmapOrigin } from './memory/bitmaps.ts';
export { budget, setBudget } from './memory/budget.ts';
export { loadedArrays, loadedFiles, type Remote } from './memory/origin.ts';
export type { Account } from './memory/retained.ts';
export { QUERY_CANVAS } from './replay/query-context.ts';
export type { GlObject } from './state/gl-objects.ts';
export { RestoreError } from './webgl/restore-error.ts';

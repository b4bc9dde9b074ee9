// All that the rest of the runtime may use of the ledger.
export { Ledger } from './ledger.ts';
export { retainedBitmap } from './memory/bitmaps.ts';
export { setBudget } from './memory/budget.ts';
export { loadedArrays, loadedFiles, Origin, type Remote } from './memory/origin.ts';
export { RestoreError } from './webgl/restore-error.ts';

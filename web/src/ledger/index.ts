// All that the rest of the runtime may use of the ledger.
export { setBudget } from './budget.ts';
export { RestoreError } from './errors.ts';
export { Ledger } from './ledger.ts';
export { keptBitmap } from './sources/bitmaps.ts';
export { loadedArrays, loadedFiles, Origin, type Remote } from './sources/files.ts';

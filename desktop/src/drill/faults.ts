// The drill's faults, and which of them suit which page.
import type { Mode } from './testbed.ts';

export const FAULTS = [
  'gpu-crash',
  'lose',
  'lose-in-parse',
  'lose-in-upload',
  'lose-in-select',
  'leave',
  'crash-in-gesture',
  'crash-in-change',
  'crash-in-load',
  'lose-hidden',
  'never-restored',
  'evicted',
  'render-kill',
  'app-kill',
  'blocked',
] as const;
export type Fault = (typeof FAULTS)[number];

/** Real GPU crashes that one document survives. */
export const CRASHES: Fault[] = ['gpu-crash', 'crash-in-gesture', 'crash-in-change'];
/** After these the user may find another document. */
export const MAY_END_THE_DOCUMENT: Fault[] = ['leave', 'crash-in-load', 'never-restored', 'render-kill', 'app-kill'];

/**
 * A page that reports by itself has no build, replay or release for a fault to meet. A watched page has no camera to
 * change, and until its first frame it has no view either.
 */
const DEFAULT_COUNTS: Record<Mode, number> = { own: 2, watch: 7, runtime: 9 };

/** A page with no view to inspect can be broken only from outside. */
export function defaultFaults(mode: Mode, hasView: boolean): Fault[] {
  return FAULTS.slice(0, hasView ? DEFAULT_COUNTS[mode] : 1);
}

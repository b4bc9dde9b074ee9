import type { DrillTime } from './drill-time.ts';
import type { FrameCost } from './frame-cost.ts';
import type { HostedTrial } from './hosted.ts';
import type { RecoveryTrial } from './recovery.ts';

/** Every sample of one run, as `results.json` holds it. */
export interface Results {
  machine: string;
  recovery?: RecoveryTrial[];
  frames?: FrameCost[];
  hosted?: HostedTrial[];
  drills?: DrillTime[];
  bundles?: Record<string, number>;
}

import type { DrillTime } from './drill-time.ts';
import type { FrameCost } from './frame-cost.ts';
import type { HostedTrial } from './hosted.ts';
import type { Jank } from './jank.ts';
import type { Recovery } from './recovery.ts';
import type { SoakSample } from './soak.ts';
import type { Trial } from './trials.ts';
import type { Trimmed } from './trim.ts';
import type { WorkloadCost } from './workloads.ts';

/** Every sample of one run, as `results.json` holds it. */
export interface Results {
  machine: string;
  recovery?: Trial<Recovery>[];
  jank?: Trial<Jank>[];
  frames?: Trial<FrameCost>[];
  workloads?: Trial<WorkloadCost>[];
  soak?: [plain: SoakSample[], ours: SoakSample[]];
  trim?: Trial<Trimmed>[];
  hosted?: HostedTrial[];
  drills?: DrillTime[];
  bundles?: Record<string, number>;
}

import { crowd, terrain } from './buffers.ts';
import { afterimage, minimap, sketch } from './targets.ts';
import { gallery, gauges, spectrogram } from './textures.ts';
import type { Workload } from './workload.ts';

export const WORKLOADS = {
  crowd,
  terrain,
  spectrogram,
  gauges,
  gallery,
  sketch,
  minimap,
  afterimage,
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;

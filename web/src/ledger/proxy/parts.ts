import type { Capabilities } from '../replay/capabilities.ts';
import type { QueryContext } from '../replay/query-context.ts';
import type { CurrentContext } from '../state/context.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { BufferWrites } from '../tracking/buffers.ts';
import type { Draws } from '../tracking/draws.ts';
import type { FailedReads } from '../tracking/failed-reads.ts';
import type { Frames } from '../tracking/frames.ts';
import type { GpuWrites } from '../tracking/gpu-writes.ts';
import type { LostContent } from '../tracking/lost-content.ts';
import type { Mipmaps } from '../tracking/mipmaps.ts';
import type { PendingUploads } from '../tracking/pending-uploads.ts';
import type { PipelineWarmup } from '../tracking/pipeline-warmup.ts';
import type { ReadbackQueue } from '../tracking/readback-queue.ts';
import type { Reflection } from '../tracking/reflection.ts';
import type { RenderTargets } from '../tracking/render-targets.ts';
import type { Storage } from '../tracking/storage.ts';
import type { Uploads } from '../tracking/uploads.ts';
import type { Validator } from '../tracking/validator.ts';
import type { Forwarder } from './forwarder.ts';

/** What the proxy's methods report to. Each group of methods names the few that it uses. */
export interface Parts extends Forwarder {
  context: CurrentContext;
  state: ShadowState;
  capabilities: Capabilities;
  queryContext: QueryContext;
  frames: Frames;
  lostContent: LostContent;
  queue: ReadbackQueue;
  pending: PendingUploads;
  reflection: Reflection;
  warmup: PipelineWarmup;
  targets: RenderTargets;
  gpuWrites: GpuWrites;
  buffers: BufferWrites;
  draws: Draws;
  storage: Storage;
  mipmaps: Mipmaps;
  uploads: Uploads;
  validator: Validator;
  failedReads: FailedReads;
}

export type Uses<Name extends keyof Parts> = Pick<Parts, Name>;

// What the ledger can do again on a context, as plain data. `execute.ts` does it.
import type { RetainedBytes } from '../memory/bytes.ts';
import { type Cache, type Retained, type RetainedImage, totalBytes } from '../memory/retained.ts';
import type { Buffer, BufferRange } from '../state/buffer.ts';
import type { FramebufferState } from '../state/framebuffer.ts';
import type { Renderbuffer, Subresource } from '../state/image-resource.ts';
import type { ColourSpaces, PixelStore } from '../state/pixel-store.ts';
import type { Link } from '../state/program.ts';
import type { Parameters, Sampler, Texture } from '../state/texture.ts';
import type { FeedbackPass } from '../state/transform-feedback.ts';
import type { ProgramInputs } from '../state/uniforms.ts';
import type { VertexLayout } from '../state/vertex-array.ts';
import type { Transfer } from '../webgl/formats.ts';
import type { Call } from '../webgl/gl.ts';

/** A subresource's rows from the bottom up, in bands of equal height. */
export interface Pixels<Band = RetainedBytes> {
  readonly transfer: Transfer;
  readonly rowsPerBand: number;
  readonly bands: readonly Band[];
}

/** Where a draw, a clear or a blit goes, and under which global state. */
export interface DrawTarget {
  readonly framebuffer: FramebufferState;
  readonly settings: readonly Call[];
}

export interface TextureBinding {
  readonly unit: number;
  readonly slot: number;
  readonly texture?: Texture | null;
  readonly parameters?: Parameters;
  readonly sampler?: Sampler | null;
  readonly samplerParameters?: Parameters;
}

/** What was bound for transform feedback, if the draw wrote to it or may have been refused for it. */
export interface DrawFeedback {
  readonly ranges: readonly (BufferRange | undefined)[];
  readonly pass: FeedbackPass | null;
  /** One of its buffers, which was bound for another use too. */
  readonly conflict: Buffer | undefined;
  /** The draw is made only for what it writes to buffers. */
  readonly discards: boolean;
}

export interface DrawCommand {
  kind: 'draw';
  call: Call;
  target: DrawTarget;
  link: Link;
  inputs: ProgramInputs;
  textures: readonly TextureBinding[];
  uniformBuffers: readonly (BufferRange | undefined)[];
  layout: VertexLayout;
  feedback: DrawFeedback | null;
}

/** Copies of the levels that a `generateMipmap` filled. They only save time. */
export class MipCache implements Cache {
  constructor(public levels: readonly (readonly [Subresource, Pixels])[]) {}

  get bytes(): number {
    return totalBytes(this.levels.flatMap(([, { bands }]) => bands));
  }

  /** A band may have gone to disk while it was in flight. */
  get usable(): boolean {
    return this.levels.length > 0 && this.levels.every(([, { bands }]) => bands.every(({ value }) => value));
  }

  intact(): boolean {
    return true;
  }

  clear(): void {
    this.levels = [];
  }
}

/**
 * `texture` is set if the command changes only that texture, and draws nothing. The `call` of an upload lacks its last
 * argument, which comes from `data`.
 */
export type Command = { texture?: Texture; data?: Retained | null } & (
  | { kind: 'bufferData'; buffer: Buffer; size: number; usage: number; data: RetainedBytes | null }
  | { kind: 'bufferSubData'; buffer: Buffer; offset: number; data: RetainedBytes }
  | { kind: 'copyBuffer'; source: Buffer; destination: Buffer; from: number; to: number; size: number }
  | { kind: 'allocateRenderbuffer'; renderbuffer: Renderbuffer; call: Call }
  | { kind: 'allocateTexture'; texture: Texture; calls: readonly Call[] }
  | { kind: 'uploadBytes'; texture: Texture; call: Call; data: RetainedBytes; type: number; unpack: PixelStore }
  | { kind: 'uploadImage'; texture: Texture; call: Call; data: RetainedImage; unpack: PixelStore; spaces: ColourSpaces }
  | { kind: 'uploadFromBuffer'; texture: Texture; call: Call; buffer: Buffer | null; unpack: PixelStore }
  | { kind: 'generateMipmap'; texture: Texture; parameters: Parameters; data?: MipCache }
  | { kind: 'clear'; call: Call; target: DrawTarget }
  | { kind: 'blit'; call: Call; source: FramebufferState; target: DrawTarget }
  | { kind: 'copyToTexture'; call: Call; source: FramebufferState; destination: Texture }
  | DrawCommand
  | { kind: 'readPixels'; call: Call; source: FramebufferState; buffer: Buffer; pack: PixelStore }
  /** The copies that read-backs give, and what stands for one until it arrives. */
  | { kind: 'pixels'; subresource: Subresource; pixels: Pixels }
  | { kind: 'bufferCopy'; buffer: Buffer; size: number; usage: number; bands: readonly RetainedBytes[] }
  | { kind: 'copyInFlight' }
  /** Stands for what the GPU wrote unrecorded. */
  | { kind: 'unknown' }
);

/** What a command keeps in memory. Several commands may share one item. */
export function dataOf(command: Command): readonly Retained[] {
  if (command.kind === 'pixels') return command.pixels.bands;
  if (command.kind === 'bufferCopy') return command.bands;
  return command.data ? [command.data] : [];
}

/** False if it cannot give what it first wrote. */
export function isRepeatable(command: Command): boolean {
  return command.kind !== 'unknown' && dataOf(command).every((data) => data.intact());
}

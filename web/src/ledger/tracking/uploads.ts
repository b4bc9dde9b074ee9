import { RetainedBytes } from '../memory/bytes.ts';
import { dimensionsOf, retainImage } from '../memory/image-sources.ts';
import { LiveSource } from '../memory/snapshots.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import type { Command } from '../replay/commands.ts';
import type { CurrentContext } from '../state/context.ts';
import type { Subresource } from '../state/image-resource.ts';
import { pixelLayout } from '../state/pixel-layout.ts';
import { type PixelStore, TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import { bytesOf, type Call, GL, type Gl } from '../webgl/gl.ts';
import { area, covers, type Rect } from '../webgl/rect.ts';
import type { ByteWrites } from './byte-writes.ts';
import type { CpuWrites } from './cpu-writes.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import { encodingFor, pixelBytesOf } from './patches.ts';
import { contentOf, recipeOf, usageOf } from './records.ts';
import { Step, UNKNOWN } from './step.ts';

/** Where an upload goes. */
export interface Destination {
  readonly texture: Texture;
  readonly subresources: readonly Subresource[];
  readonly rect: Rect;
}

/** An upload that is repeated as the app made it. */
export interface Upload {
  readonly command: Command;
  readonly needs: readonly Step[];
  /** The lost content that it is made from. */
  readonly lostWith?: string | null;
}

function bitmapOptions(unpack: PixelStore): ImageBitmapOptions {
  return {
    imageOrientation: unpack[GL.UNPACK_FLIP_Y_WEBGL] ? 'flipY' : undefined,
    premultiplyAlpha: unpack[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL] ? 'premultiply' : 'none',
    colorSpaceConversion: unpack[GL.UNPACK_COLORSPACE_CONVERSION_WEBGL] ? 'default' : 'none',
  };
}

// A function of its own, so that it does not keep the app's source alive.
function lossCheck(context: CurrentContext, gl: Gl): () => boolean {
  return () => context.gl !== gl || gl.isContextLost() !== false;
}

/** Adds what the app uploads to the recipes of its textures. */
export class Uploads {
  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly frames: Frames,
    private readonly capabilities: Capabilities,
    private readonly cpuWrites: CpuWrites,
    private readonly byteWrites: ByteWrites,
    private readonly gpuWrites: GpuWrites,
  ) {}

  /** False if the array is too short. */
  fromArray(to: Destination, format: number, type: number, data: ArrayBufferView, skip = 0): boolean {
    const { texture, subresources, rect } = to;
    const firstLayer = subresources[0].layer;
    const layers = subresources[subresources.length - 1].layer - firstLayer;
    const store = this.state.pixelStore;
    const source = bytesOf(data, skip);
    const encoding = encodingFor(format, type, store[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL] !== 0);
    const pixel = pixelBytesOf(encoding);
    const depth = texture.layered ? layers + 1 : 0;
    const { first, stride, layerStride, end } = pixelLayout(store, 'unpack', pixel, rect.width, rect.height, depth);
    const lastRow = (rect.height - 1) * stride;
    const flip = store[GL.UNPACK_FLIP_Y_WEBGL];
    if (end > source.length) return false;
    for (const subresource of subresources) {
      const start = first + (subresource.layer - firstLayer) * layerStride;
      const rows = { source, start: flip ? start + lastRow : start, stride: flip ? -stride : stride };
      this.byteWrites.write(subresource, rect, encoding, rows);
    }
    return true;
  }

  /** `call` lacks its last argument, the image. */
  fromImage(to: Destination, call: Call, image: TexImageSource): void {
    const { frames } = this;
    const { texture, subresources, rect } = to;
    const [first] = subresources;
    const { pixelStore: unpack, colourSpaces: spaces } = this.state;
    const whole = subresources.length === 1 && covers(rect, first);
    frames.begin();
    // This upload counts towards the rate that decides how it is kept.
    const written = this.begin(to);
    const [width, height] = dimensionsOf(image);
    const { gl } = this.context;
    const recurring = whole && usageOf(first).recurringAt(frames.frame);
    const data = retainImage({
      ...{ image, width, height },
      options: bitmapOptions(unpack),
      unreadable: !this.capabilities.canReadUpload(first),
      recurring,
      whole,
      inOutage: frames.outage,
      contextLost: lossCheck(this.context, gl),
    });
    const command: Command = data ? { kind: 'uploadImage', texture, call, data, unpack, spaces } : UNKNOWN.command;
    this.commit(to, written, { command, needs: [] });
    if (recurring && data instanceof LiveSource) for (const it of subresources) contentOf(it).streaming();
  }

  add(to: Destination, upload: Upload): void {
    this.commit(to, this.begin(to), upload);
    const { lostWith } = upload;
    if (lostWith) for (const it of to.subresources) this.cpuWrites.addLost(it, lostWith);
  }

  /** Gives the subresources for which the upload is worth recording. */
  private begin({ subresources, rect }: Destination): readonly Subresource[] {
    if (!covers(rect, subresources[0])) return subresources.filter((it) => this.cpuWrites.beginPart(it));
    for (const it of subresources) this.cpuWrites.beginWhole(it);
    return subresources;
  }

  private commit(
    { subresources, rect }: Destination,
    written: readonly Subresource[],
    { command, needs }: Upload,
  ): void {
    const { cpuWrites } = this;
    const provisional = command.kind === 'unknown' || Boolean(command.data?.volatile) || needs.includes(UNKNOWN);
    const bytes = command.data?.bytes ?? 0;
    const stepOn = (heads: Step[]): Step => {
      // A step that writes several layers cannot be replaced by the copy of one.
      const step = new Step(command, [...heads, ...needs], subresources.length === 1 ? rect : undefined);
      step.provisional = provisional;
      return step;
    };
    if (covers(rect, subresources[0])) {
      const step = stepOn([]);
      for (const it of written) cpuWrites.addWhole(it, step, bytes);
      return;
    }
    const step = stepOn(written.flatMap((it) => recipeOf(it).slice(-1)));
    for (const it of written) {
      if (step.rect) cpuWrites.addPart(it, step, area(rect) * 4, area(it) * 4, this.capabilities.canReadUpload(it));
      else cpuWrites.addToLayer(it, step);
    }
  }

  /** An upload that reads the buffer on `PIXEL_UNPACK_BUFFER`. */
  fromBuffer(texture: Texture, call: Call): Upload {
    const buffer = this.state.bindings.buffer(GL.PIXEL_UNPACK_BUFFER);
    this.frames.begin();
    const lostWith = buffer && this.gpuWrites.read([buffer]);
    const needs = !buffer ? [] : contentOf(buffer).reproducible ? recipeOf(buffer) : [UNKNOWN];
    return {
      command: { kind: 'uploadFromBuffer', texture, call, buffer, unpack: this.state.pixelStore },
      needs,
      lostWith,
    };
  }

  /** A compressed upload, whose data begin at `args[dataAt]`. */
  compressed(texture: Texture, { method, args }: Call, dataAt: number): Upload {
    const [given, skip, count] = args.slice(dataAt) as [ArrayBufferView | number, number?, number?];
    if (typeof given === 'number') return this.fromBuffer(texture, { method, args });
    const data = RetainedBytes.copyOf(bytesOf(given, skip, count));
    const call = { method, args: args.slice(0, dataAt) };
    return {
      command: { kind: 'uploadBytes', texture, call, data, type: GL.UNSIGNED_BYTE, unpack: TIGHT_PIXEL_STORE },
      needs: [],
    };
  }
}

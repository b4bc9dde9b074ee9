import { RetainedBytes } from '../memory/bytes.ts';
import { dimensionsOf, retainImage } from '../memory/image-sources.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import type { Command } from '../replay/commands.ts';
import type { CurrentContext } from '../state/context.ts';
import type { Subresource } from '../state/image-resource.ts';
import { type PixelStore, TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import { bytesOf, type Call, GL, type Gl } from '../webgl/gl.ts';
import { area, covers, type Rect } from '../webgl/rect.ts';
import type { ByteWrites } from './byte-writes.ts';
import type { CpuWrites } from './cpu-writes.ts';
import type { Frames } from './frames.ts';
import type { LostContent } from './lost-content.ts';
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
}

/** Arrays that a read could not fill, because there was no context. */
export const unfilledArrays = new WeakSet<ArrayBufferLike>();

/** An adopted context never looks lost, so the app learns of a read that gave nothing from `getError`. */
export function readFailed(context: CurrentContext, into: ArrayBufferView): void {
  unfilledArrays.add(into.buffer);
  context.errors.add(GL.INVALID_OPERATION);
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
    private readonly lostContent: LostContent,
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
    const alignment = store[GL.UNPACK_ALIGNMENT];
    const stride = Math.ceil(((store[GL.UNPACK_ROW_LENGTH] || rect.width) * pixel) / alignment) * alignment;
    const layerStride = texture.layered ? (store[GL.UNPACK_IMAGE_HEIGHT] || rect.height) * stride : 0;
    const first =
      store[GL.UNPACK_SKIP_IMAGES] * layerStride +
      store[GL.UNPACK_SKIP_ROWS] * stride +
      store[GL.UNPACK_SKIP_PIXELS] * pixel;
    const lastRow = (rect.height - 1) * stride;
    const flip = store[GL.UNPACK_FLIP_Y_WEBGL];
    if (unfilledArrays.has(source.buffer)) {
      this.lostContent.reportUnrecordable(`${texture.label} holds pixels that were read with no context`);
    }
    if (first + layers * layerStride + lastRow + rect.width * pixel > source.length) return false;
    for (const subresource of subresources) {
      const start = first + (subresource.layer - firstLayer) * layerStride;
      const rows = { source, start: flip ? start + lastRow : start, stride: flip ? -stride : stride };
      this.byteWrites.write(subresource, rect, encoding, rows);
    }
    return true;
  }

  /** `call` lacks its last argument, the image. */
  fromImage(to: Destination, call: Call, image: TexImageSource): void {
    const { frames, cpuWrites } = this;
    const { texture, subresources, rect } = to;
    const [first] = subresources;
    const { pixelStore: unpack, colourSpaces: spaces } = this.state;
    const whole = covers(rect, first);
    frames.begin();
    if (whole) for (const it of subresources) cpuWrites.beginWhole(it);
    const [width, height] = dimensionsOf(image);
    const { gl } = this.context;
    const data = retainImage({
      ...{ image, width, height },
      options: bitmapOptions(unpack),
      unreadable: !this.capabilities.canReadUpload(first),
      recurring: whole && subresources.length === 1 && usageOf(first).recurringAt(frames.frame),
      inOutage: frames.outage,
      contextLost: lossCheck(this.context, gl),
    });
    this.add(to, {
      command: data ? { kind: 'uploadImage', texture, call, data, unpack, spaces } : UNKNOWN.command,
      needs: [],
    });
    if (data?.live) for (const it of subresources) contentOf(it).setStreamed(true);
  }

  add({ subresources, rect }: Destination, { command, needs }: Upload): void {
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
      for (const it of subresources) {
        cpuWrites.beginWhole(it);
        cpuWrites.addWhole(it, step, bytes);
      }
      return;
    }
    const recordable = subresources.filter((it) => cpuWrites.beginPart(it));
    const step = stepOn(recordable.flatMap((it) => recipeOf(it).slice(-1)));
    for (const it of recordable) {
      if (step.rect) cpuWrites.addPart(it, step, area(rect) * 4, area(it) * 4, this.capabilities.canReadUpload(it));
      else cpuWrites.addToLayer(it, step);
    }
  }

  /** An upload that reads the buffer on `PIXEL_UNPACK_BUFFER`. */
  fromBuffer(texture: Texture, call: Call): Upload {
    const buffer = this.state.bindings.buffer(GL.PIXEL_UNPACK_BUFFER);
    const needs = !buffer ? [] : contentOf(buffer).reproducible ? recipeOf(buffer) : [UNKNOWN];
    return { command: { kind: 'uploadFromBuffer', texture, call, buffer, unpack: this.state.pixelStore }, needs };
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

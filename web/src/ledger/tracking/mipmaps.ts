import type { Command } from '../replay/commands.ts';
import type { Subresource } from '../state/image-resource.ts';
import { parameterOf, type Texture } from '../state/texture.ts';
import { GL } from '../webgl/gl.ts';
import { area } from '../webgl/rect.ts';
import type { CpuWrites } from './cpu-writes.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { addRecipe, allocationsOf, contentOf, recipeOf, usageOf } from './records.ts';
import { Step } from './step.ts';
import { hasShape, mipChain, type Storage } from './storage.ts';

/** Smaller textures make their levels sooner than they could be uploaded. */
const CACHED_PIXELS_MIN = 512 * 512;

function holdsOnlyUploads(it: Subresource): boolean {
  const content = contentOf(it);
  return (content.reproducible || content.streamed) && !usageOf(it).drawn;
}

/** `base` has been rolled back from `head`, so the levels that were made from that are made from what it now holds. */
export function regenerateMipmaps(base: Subresource, head: Step): void {
  let step: Step | undefined;
  for (const content of base.resource?.subresources.map(contentOf) ?? []) {
    const made = content.head;
    if (made?.command.kind !== 'generateMipmap' || !made.needs.includes(head)) continue;
    step ??= new Step({ ...made.command, data: undefined }, [
      ...made.needs.filter((need) => need !== head),
      ...recipeOf(base),
    ]);
    content.uploaded(step);
  }
}

/** Follows `generateMipmap`. */
export class Mipmaps {
  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly storage: Storage,
    private readonly gpuWrites: GpuWrites,
    private readonly cpuWrites: CpuWrites,
  ) {}

  /** False if the texture has no base level. */
  generate(texture: Texture): boolean {
    const { frames, queue, gpuWrites, cpuWrites } = this;
    const { parameters } = texture;
    const base = texture.levels[parameterOf(parameters, GL.TEXTURE_BASE_LEVEL)];
    if (!base?.length || !(texture.immutable || texture.encodings[base[0].level])) return false;
    frames.begin();
    const levels = this.levelsAbove(texture, base);
    // Engines do this to a new render target. It changes nothing, and must not pass for an upload that is meant to last.
    if ([...base, ...levels].every((it) => holdsOnlyUploads(it) && !contentOf(it).head)) return true;
    const command: Command = { kind: 'generateMipmap', texture, parameters };
    if (!base.every(holdsOnlyUploads)) {
      if (gpuWrites.prepare(levels, true, gpuWrites.read(base, false)))
        gpuWrites.commit(levels, base, () => ({ command, needs: [] }));
      return true;
    }
    const needs = allocationsOf(texture);
    for (const it of base) addRecipe(needs, it);
    const step = new Step(command, needs);
    step.at = contentOf(base[0]).head?.at ?? frames.now;
    // The step is made from an earlier upload of a stream, and so gives that one's levels.
    const older = base.some((it) => contentOf(it).state === 'gpuDirty');
    for (const level of levels) {
      gpuWrites.touch(level);
      usageOf(level).uploaded();
      contentOf(level).uploaded(step);
      if (older) cpuWrites.skipWhole(level);
      else queue.cancel(level);
    }
    if (area(base[0]) >= CACHED_PIXELS_MIN) queue.mipmapped.set(texture, step);
    return true;
  }

  /** The subresources that the call fills. On a mutable texture it allocates them too. */
  private levelsAbove(texture: Texture, base: readonly Subresource[]): Subresource[] {
    const [{ level, width, height, internalFormat, type }] = base;
    const count = parameterOf(texture.parameters, GL.TEXTURE_MAX_LEVEL) - level + 1;
    const chain = mipChain(
      texture,
      { level, width, height, internalFormat, type, firstLayer: 0, layers: base.length },
      count,
    );
    return chain.slice(1).flatMap((shape) => {
      const present = texture.levels[shape.level] ?? [];
      if (texture.immutable || (present.length === shape.layers && present.every((it) => hasShape(it, shape))))
        return present;
      const targets = texture.layered ? [texture.target] : base.map(({ layer }) => texture.imageTarget(layer));
      return this.storage.allocateEmpty(texture, targets, shape, ...texture.encodings[level]);
    });
  }
}

import type { Command } from '../replay/commands.ts';
import type { Subresource } from '../state/image-resource.ts';
import { parameterOf, type Texture } from '../state/texture.ts';
import { GL } from '../webgl/gl.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, recipeOf, usageOf } from './records.ts';
import { newStep } from './step.ts';
import { hasShape, mipChain, type Storage } from './storage.ts';

const holdsOnlyUploads = (it: Subresource): boolean => contentOf(it).reproducible && !usageOf(it).drawn;

/** Follows `generateMipmap`. */
export class Mipmaps {
  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly storage: Storage,
    private readonly gpuWrites: GpuWrites,
  ) {}

  /** False if the texture has no base level. */
  generate(texture: Texture): boolean {
    const { frames, queue, gpuWrites } = this;
    const { parameters } = texture;
    const base = texture.levels[parameterOf(parameters, GL.TEXTURE_BASE_LEVEL)];
    if (!base?.length || !(texture.immutable || texture.encodings[base[0].level])) return false;
    frames.begin();
    const levels = this.levelsAbove(texture, base);
    // Engines do this to a new render target. It changes nothing, and must not pass for an upload that is meant to last.
    if ([...base, ...levels].every((it) => holdsOnlyUploads(it) && !contentOf(it).steps.length)) return true;
    const command: Command = { kind: 'generateMipmap', texture, parameters };
    if (!base.every(holdsOnlyUploads)) {
      if (gpuWrites.prepare(levels, true, gpuWrites.read(base, false)))
        gpuWrites.commit(levels, base, { command, needs: [] });
      return true;
    }
    const step = newStep(command, [...base.flatMap(recipeOf), ...levels.flatMap((it) => contentOf(it).allocations)]);
    const volatile = base.some((it) => queue.changed.has(it));
    const { streamed } = contentOf(base[0]);
    for (const level of levels) {
      gpuWrites.touch(level);
      queue.cancel(level);
      usageOf(level).uploaded();
      contentOf(level).uploaded(step);
      contentOf(level).setStreamed(streamed);
      if (streamed) usageOf(level).streaming.note(frames.frame, frames.now);
      if (volatile) queue.add(level);
      else queue.addMipLevel(level);
    }
    return true;
  }

  /** The subresources that the call fills. On a mutable texture it allocates them too. */
  private levelsAbove(texture: Texture, base: Subresource[]): Subresource[] {
    const [{ level, width, height, internalFormat }] = base;
    const count = parameterOf(texture.parameters, GL.TEXTURE_MAX_LEVEL) - level + 1;
    const chain = mipChain(
      texture,
      { level, width, height, internalFormat, firstLayer: 0, layers: base.length },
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

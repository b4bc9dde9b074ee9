import { type Aspect, type ImageResource, Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { Texture } from '../state/texture.ts';
import { DEPTH_FORMATS, STENCIL_FORMATS } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import type { LostContent } from './lost-content.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf } from './records.ts';
import { Step } from './step.ts';

export interface LevelShape {
  readonly level: number;
  readonly width: number;
  readonly height: number;
  readonly firstLayer: number;
  readonly layers: number;
  readonly internalFormat: number;
  readonly type?: number;
  readonly samples?: number;
}

function aspectsOf(internalFormat: number): Aspect[] {
  const aspects: Aspect[] = [];
  if (DEPTH_FORMATS.has(internalFormat)) aspects.push('depth');
  if (STENCIL_FORMATS.has(internalFormat)) aspects.push('stencil');
  return aspects.length ? aspects : ['colour'];
}

export function hasShape(
  it: Subresource,
  { width, height, internalFormat, type = 0, samples = 0 }: Omit<LevelShape, 'firstLayer' | 'layers'>,
): boolean {
  const sameFormat = it.internalFormat === internalFormat && it.type === type;
  return sameFormat && it.width === width && it.height === height && it.samples === samples;
}

/** The shape of each level of a chain that starts at `base`. */
export function mipChain(texture: Texture, base: LevelShape, count: number): LevelShape[] {
  const shrinks = texture.target === GL.TEXTURE_3D;
  const possible = Math.floor(Math.log2(Math.max(base.width, base.height, shrinks ? base.layers : 1))) + 1;
  return Array.from({ length: Math.min(count, possible) }, (_, step) => {
    const half = (side: number): number => Math.max(1, side >> step);
    const layers = shrinks ? half(base.layers) : base.layers;
    return { ...base, level: base.level + step, width: half(base.width), height: half(base.height), layers };
  });
}

/** Follows the calls that give textures and renderbuffers their storage. */
export class Storage {
  constructor(
    private readonly state: ShadowState,
    private readonly queue: ReadbackQueue,
    private readonly lostContent: LostContent,
  ) {}

  /** Gives part of a level new storage. Subresources of the same shape stay, with what is known of their use. */
  allocate(resource: ImageResource, shape: LevelShape, allocation: Step): Subresource[] {
    const { level, firstLayer, layers } = shape;
    const isCube = (resource as Texture).target === GL.TEXTURE_CUBE_MAP;
    const replaced = (it: Subresource): boolean =>
      !isCube || (it.layer >= firstLayer && it.layer < firstLayer + layers);
    const before = resource.levels[level] ?? [];
    const aspects = aspectsOf(shape.internalFormat);
    let subresources = before.filter(replaced);
    if (subresources.length !== layers * aspects.length || !subresources.every((it) => hasShape(it, shape))) {
      for (const old of subresources) this.queue.cancel(old);
      subresources = aspects.flatMap((aspect) =>
        Array.from({ length: layers }, (_, index) => new Subresource(resource, shape, firstLayer + index, aspect)),
      );
      resource.setLevel(
        level,
        before.length ? [...before.filter((it) => !replaced(it)), ...subresources] : subresources,
      );
      this.state.allocations++;
      if (subresources.length) this.lostContent.checkCapabilities(subresources[subresources.length - 1]);
    }
    for (const subresource of subresources) contentOf(subresource).allocated(allocation);
    return subresources;
  }

  /** Gives a level of a mutable texture empty storage, on each of `targets`. */
  allocateEmpty(texture: Texture, targets: number[], shape: LevelShape, format: number, type: number): Subresource[] {
    const { level, internalFormat, width, height, layers } = shape;
    const [method, ...size] = texture.layered ? ['texImage3D', width, height, layers] : ['texImage2D', width, height];
    const calls = targets.map((target) => ({
      method,
      args: [target, level, internalFormat, ...size, 0, format, type, null],
    }));
    const allocation = new Step({ kind: 'allocateTexture', texture, calls });
    return this.allocate(texture, internalFormat === format ? { ...shape, type } : shape, allocation);
  }

  /** Replaces all levels by an immutable chain. */
  allocateChain(texture: Texture, chain: readonly LevelShape[], allocation: Step): void {
    this.free(texture);
    texture.removeLevels();
    texture.immutable = true;
    for (const shape of chain) this.allocate(texture, shape, allocation);
  }

  free(resource: ImageResource): void {
    if (resource instanceof Texture) this.queue.mipmapped.delete(resource);
    for (const subresource of resource.subresources) this.queue.cancel(subresource);
  }
}

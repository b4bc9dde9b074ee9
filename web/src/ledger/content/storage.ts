import { GL } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { faceOf } from '../objects/framebuffer.ts';
import type { Store, Texture } from '../objects/texture.ts';
import type { Replay } from '../replay.ts';
import { DEPTH_FORMATS, STENCIL_FORMATS } from './formats.ts';
import { type Aspect, Surface } from './surface.ts';
import { newWrite, type Write } from './write.ts';

export interface LevelShape {
  readonly level: number;
  readonly width: number;
  readonly height: number;
  readonly firstLayer: number;
  readonly layers: number;
  readonly internalFormat: number;
  readonly samples?: number;
}

/** Sizes that no context accepts, so that a bad call cannot make the ledger allocate for it. */
const SIDE_MAX = 2 ** 16;
const LAYERS_MAX = 2 ** 13;
const LEVEL_MAX = 16;

function aspectsOf(internalFormat: number): Aspect[] {
  const aspects: Aspect[] = [];
  if (DEPTH_FORMATS.has(internalFormat)) aspects.push('depth');
  if (STENCIL_FORMATS.has(internalFormat)) aspects.push('stencil');
  return aspects.length ? aspects : ['colour'];
}

/** Gives part of a level new, empty storage. Surfaces of the same shape stay, with what is known of their use. */
export function allocate(mirror: Mirror, store: Store, shape: LevelShape, allocation: Write): Surface[] {
  const { level, width, height, firstLayer, layers, internalFormat, samples = 0 } = shape;
  const within = (value: number, max: number): boolean => value >= 0 && value <= max;
  if (
    !(within(level, LEVEL_MAX) && within(width, SIDE_MAX) && within(height, SIDE_MAX) && within(layers, LAYERS_MAX))
  ) {
    return [];
  }
  const isCube = (store as Texture).target === GL.TEXTURE_CUBE_MAP;
  const replaced = (it: Surface): boolean => !isCube || (it.layer >= firstLayer && it.layer < firstLayer + layers);
  const before = store.levels[level] ?? [];
  const old = before.filter(replaced);
  const aspects = aspectsOf(internalFormat);
  const same = (it: Surface): boolean =>
    it.width === width && it.height === height && it.internalFormat === internalFormat && it.samples === samples;
  if (old.length === layers * aspects.length && old.every(same)) {
    for (const surface of old) surface.reallocate(allocation);
    return old;
  }
  const made = aspects.flatMap((aspect) =>
    Array.from({ length: layers }, (_, index) => {
      const layer = firstLayer + index;
      return new Surface(store, { level, layer, width, height, internalFormat, samples, aspect }, allocation);
    }),
  );
  for (const surface of old) mirror.copier.drop(surface);
  store.levels[level] = [...before.filter((it) => !replaced(it)), ...made];
  mirror.frames.noteAllocation();
  if (mirror.capabilities.poorer && made.length)
    mirror.doubt ??= mirror.capabilities.shortfall(made[made.length - 1]) ?? null;
  return made;
}

/** A step that makes a call on a texture. */
export function textureWrite(texture: Texture, run: (replay: Replay) => void, rest: Partial<Write> = {}): Write {
  return newWrite({
    ...rest,
    texture,
    run(replay): void {
      texture.bind(replay);
      run(replay);
    },
  });
}

/** The surfaces that a call on `target` reaches. */
export function surfacesOf(texture: Texture, target: number, level: number, z = 0, depth = 1): Surface[] {
  const first = faceOf(target) + z;
  return (texture.levels[level] ?? []).filter(({ layer }) => layer >= first && layer < first + depth);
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

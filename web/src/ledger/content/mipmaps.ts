import { GL } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { imageTarget } from '../objects/framebuffer.ts';
import { parameterOf, type Texture } from '../objects/texture.ts';
import type { Replay } from '../replay.ts';
import { allocate, type LevelShape, mipChain, textureWrite } from './storage.ts';
import type { Surface } from './surface.ts';
import { newWrite, type Write } from './write.ts';

/** The step that gives a level of a mutable texture empty storage, on each of `targets`. */
export function emptyLevel(
  texture: Texture,
  targets: number[],
  shape: LevelShape,
  format: number,
  type: number,
): Write {
  const { level, internalFormat, width, height, layers } = shape;
  return textureWrite(texture, ({ gl }) => {
    for (const target of targets) {
      if (texture.layered) gl.texImage3D(target, level, internalFormat, width, height, layers, 0, format, type, null);
      else gl.texImage2D(target, level, internalFormat, width, height, 0, format, type, null);
    }
  });
}

/** The surfaces that `generateMipmap` fills. On a mutable texture it allocates them too. */
function levelsAbove(mirror: Mirror, texture: Texture, base: Surface[]): Surface[] {
  const [{ level, width, height, internalFormat }] = base;
  const count = parameterOf(texture.parameters, GL.TEXTURE_MAX_LEVEL) - level + 1;
  const chain = mipChain(texture, { level, width, height, internalFormat, firstLayer: 0, layers: base.length }, count);
  return chain.slice(1).flatMap((shape) => {
    const present = texture.levels[shape.level] ?? [];
    const fits = (it: Surface): boolean =>
      it.width === shape.width && it.height === shape.height && it.internalFormat === internalFormat;
    if (texture.immutable || (present.length === shape.layers && present.every(fits))) return present;
    const targets = texture.layered ? [texture.target] : base.map(({ layer }) => imageTarget(texture, layer));
    return allocate(mirror, texture, shape, emptyLevel(texture, targets, shape, ...texture.encodings[level]));
  });
}

/** False if the texture has no base level. */
export function noteMipmaps(mirror: Mirror, texture: Texture): boolean {
  const { frames, copier } = mirror;
  const { parameters } = texture;
  const base = texture.levels[parameterOf(parameters, GL.TEXTURE_BASE_LEVEL)];
  if (!base?.length || !(texture.immutable || texture.encodings[base[0].level])) return false;
  frames.begin();
  const levels = levelsAbove(mirror, texture, base);
  // Engines do this to a new render target. It changes nothing, and must not pass for an upload that is meant to last.
  if ([...base, ...levels].every((it) => !(it.history.length || it.drawn || it.behind || it.missing))) return true;
  const run = (replay: Replay): void => {
    texture.bind(replay, parameters);
    replay.gl.generateMipmap(texture.target);
  };
  if (base.some((surface) => surface.drawn || surface.behind || surface.missing)) {
    const missing = frames.read(base, false);
    if (frames.prepare(levels, true, missing)) frames.commit(levels, base, { needs: [], run });
    return true;
  }
  const needs = [...base.flatMap((surface) => surface.recipe), ...levels.flatMap((surface) => surface.allocations)];
  const write = newWrite({ needs, texture, run });
  const fragile = base.some((surface) => copier.isWanted(surface));
  for (const surface of levels) {
    frames.touch(surface);
    copier.drop(surface);
    surface.upload(write, surface);
    surface.streamed = base[0].streamed;
    if (surface.streamed) surface.stream.note(frames.frame, frames.now);
    if (fragile) copier.want(surface);
    else copier.offer(surface);
  }
  return true;
}

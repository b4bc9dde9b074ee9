import { emptyLevel, noteMipmaps } from '../content/mipmaps.ts';
import { allocate, type LevelShape, mipChain, surfacesOf, textureWrite } from '../content/storage.ts';
import { bufferWrite, type Destination, ifItFits, noteUpload, uploadArray, uploadImage } from '../content/uploads.ts';
import type { Write } from '../content/write.ts';
import { asIntegers, bytesOf, type Calls, callsFor, GL, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { faceOf } from '../objects/framebuffer.ts';
import { type Handle, realOf } from '../objects/resource.ts';
import type { Sampler, Texture } from '../objects/texture.ts';
import { keptBitmap } from '../sources/bitmaps.ts';
import { living } from '../sources/canvases.ts';
import { KeptBytes } from '../sources/files.ts';
import { sizeOf } from '../sources/keep.ts';
import { INDEX_MAX } from './buffers.ts';
import { noted } from './objects.ts';

type Pixels = ArrayBufferView | TexImageSource | number | null | undefined;

/** The arguments of `texSubImage3D`. Every uncompressed upload is brought to this form. */
type Upload = [
  target: number,
  level: number,
  x: number,
  y: number,
  z: number,
  width: number,
  height: number,
  depth: number,
  format: number,
  type: number,
  pixels: Pixels,
  skip?: number,
];

export function textureBindingCalls(mirror: Mirror): Calls {
  const parameterCalls = (['i', 'f'] as const).flatMap((form) => {
    const set = (owner: Texture | Sampler | null | undefined, name: number, value: number): void => {
      const last = owner?.parameters[name];
      if (owner && (last?.value !== value || last.form !== form))
        owner.parameters = { ...owner.parameters, [name]: { value, form } };
    };
    return [
      noted(mirror, `texParameter${form}`, (target: number, name: number, value: number) =>
        set(mirror.bindings.texture(target), name, value),
      ),
      noted(mirror, `samplerParameter${form}`, (handle: Handle<Sampler>, name: number, value: number) =>
        set(mirror.objects.usable(handle), name, value),
      ),
    ];
  });
  return Object.assign(
    {
      activeTexture(unit: number): void {
        mirror.gl.activeTexture(unit);
        if (unit >= GL.TEXTURE0 && unit < GL.TEXTURE0 + INDEX_MAX) mirror.bindings.activeUnit = unit - GL.TEXTURE0;
      },
      bindTexture(target: number, handle: Handle<Texture> | null): void {
        mirror.gl.bindTexture(target, realOf(handle));
        const { bindings } = mirror;
        const texture = mirror.objects.usable(handle);
        const slot = bindings.textureSlot(target);
        if (texture === undefined || slot < 0 || (texture?.bound && texture.target !== target)) return;
        bindings.textures[slot] = texture;
        if (!texture) return;
        texture.bound = true;
        texture.target = target;
        texture.boundFrame = mirror.frames.frame;
        if (texture.dormant) mirror.dormancy.wake(texture);
      },
    },
    noted(mirror, 'bindSampler', (unit: number, handle: Handle<Sampler> | null) => {
      const sampler = mirror.objects.usable(handle);
      if (sampler !== undefined && unit >= 0 && unit < INDEX_MAX) mirror.bindings.samplers[unit] = sampler;
    }),
    ...parameterCalls,
  );
}

function destination(
  texture: Texture,
  [target, level, x, y, z, width, height, depth]: unknown[] & number[],
): Destination {
  return { texture, surfaces: surfacesOf(texture, target, level, z, depth), rect: { x, y, width, height } };
}

function noteSubImage(mirror: Mirror, texture: Texture, upload: Upload): boolean {
  const [target, level, x, y, z, width, height, depth, format, type, pixels, skip] = upload;
  const to = destination(texture, upload as number[]);
  const head = texture.layered
    ? [target, level, x, y, z, width, height, depth, format, type]
    : [target, level, x, y, width, height, format, type];
  const call = subImageCall(texture, head);
  if (typeof pixels === 'number' ? !mirror.bindings.buffer(GL.PIXEL_UNPACK_BUFFER) : !pixels) return true;
  return ifItFits(to, depth, () => {
    if (ArrayBuffer.isView(pixels)) return uploadArray(mirror, to, format, type, pixels, skip);
    if (typeof pixels !== 'number') return uploadImage(mirror, to, pixels as TexImageSource, call);
    const write = bufferWrite(mirror, texture, to.rect, (replay) => call(replay, pixels));
    noteUpload(mirror, to, write);
    if (!write.whole?.()) for (const surface of to.surfaces) mirror.copier.want(surface);
  });
}

// A function of its own, so that the step does not keep the app's pixels alive.
function subImageCall(texture: Texture, head: number[]): (replay: { gl: object }, pixels: unknown) => void {
  return ({ gl }, pixels) => void invoke(gl, texture.layered ? 'texSubImage3D' : 'texSubImage2D', [...head, pixels]);
}

/** A step that repeats a compressed upload, whose data begin at `args[dataAt]`. */
function compressedWrite(
  mirror: Mirror,
  texture: Texture,
  method: string,
  args: unknown[],
  dataAt: number,
  to?: Destination,
): Write {
  const [data, skip, count] = args.slice(dataAt) as [ArrayBufferView | number, number?, number?];
  const rect = to?.rect;
  if (typeof data === 'number') return bufferWrite(mirror, texture, rect, repeat(method, args));
  const source = bytesOf(data, skip, count);
  const held = new KeptBytes(source.slice()).copied(source);
  if (held.origin) mirror.copier.review(held);
  return textureWrite(texture, repeat(method, args.slice(0, dataAt), held), { rect, held });
}

function repeat(method: string, args: unknown[], last?: KeptBytes): (replay: { gl: object }) => void {
  return ({ gl }) => void invoke(gl, method, last ? [...args, last.data] : args);
}

export function uploadCalls(mirror: Mirror): Calls {
  /** Like `noted`, for a call on the texture that its first argument names. `note` says whether it could be valid. */
  const onTexture = (methods: string[], note: (texture: Texture, args: number[], method: string) => boolean): Calls =>
    callsFor(methods, (method) => (...args: number[]): void => {
      const last: unknown = living(args.at(-1));
      if (typeof last === 'object') args.splice(-1, 1, last as never);
      const bitmap = last instanceof ImageBitmap ? keptBitmap(last) : null;
      if (!bitmap?.dropped) invoke(mirror.gl, method, args);
      else if (bitmap.image) invoke(mirror.gl, method, args.with(-1, bitmap.image as never));
      const texture = mirror.bindings.texture(args[0]);
      if (!texture || !note(texture, asIntegers(args), method)) mirror.dismiss(method);
    });

  /** The forms that take a DOM source may leave its size out. */
  const withSize = (args: number[], length: number, at: number, ...after: number[]): number[] =>
    args.length === length ? args.toSpliced(at, 0, ...sizeOf(args[length - 1] as never), ...after) : args;

  const shapeOf = ([target, level, internalFormat, width, height]: number[], layers: number): LevelShape => ({
    level,
    internalFormat,
    width,
    height,
    layers,
    firstLayer: faceOf(target),
  });

  return {
    ...onTexture(['texImage2D', 'texImage3D'], (texture, given) => {
      if (texture.immutable) return false;
      const args = texture.layered ? given : withSize(given, 6, 3, 0).toSpliced(5, 0, 1);
      const [target, level, , width, height, depth, , format, type, pixels, skip] = args;
      const shape = shapeOf(args, depth);
      if (!allocate(mirror, texture, shape, emptyLevel(texture, [target], shape, format, type)).length) return !depth;
      texture.encodings[level] = [format, type];
      return noteSubImage(mirror, texture, [target, level, 0, 0, 0, width, height, depth, format, type, pixels, skip]);
    }),
    ...onTexture(['texSubImage2D', 'texSubImage3D'], (texture, given) => {
      const args = texture.layered ? given : withSize(given, 7, 4).toSpliced(6, 0, 1).toSpliced(4, 0, 0);
      return noteSubImage(mirror, texture, args as Upload);
    }),
    ...onTexture(['texStorage2D', 'texStorage3D'], (texture, args, method) => {
      if (texture.immutable) return false;
      const [target, levels, internalFormat, width, height, depth = 1] = args;
      const base = shapeOf([target, 0, internalFormat, width, height], target === GL.TEXTURE_CUBE_MAP ? 6 : depth);
      const chain = mipChain(texture, base, levels);
      if (!(levels > 0) || chain.length < levels) return false;
      const allocation = textureWrite(texture, repeat(method, args));
      for (const surface of texture.surfaces) mirror.copier.drop(surface);
      texture.levels.length = 0;
      texture.immutable = true;
      for (const shape of chain) allocate(mirror, texture, shape, allocation);
      return true;
    }),
    ...onTexture(['compressedTexImage2D', 'compressedTexImage3D'], (texture, args, method) => {
      if (texture.immutable) return false;
      const allocation = compressedWrite(mirror, texture, method, args, texture.layered ? 7 : 6);
      return allocate(mirror, texture, shapeOf(args, texture.layered ? args[5] : 1), allocation).length > 0;
    }),
    ...onTexture(['compressedTexSubImage2D', 'compressedTexSubImage3D'], (texture, args, method) => {
      const to = destination(texture, texture.layered ? args : args.toSpliced(6, 0, 1).toSpliced(4, 0, 0));
      const write = compressedWrite(mirror, texture, method, args, texture.layered ? 9 : 7, to);
      return ifItFits(to, texture.layered ? args[7] : 1, () => noteUpload(mirror, to, write));
    }),
    ...onTexture(['generateMipmap'], (texture) => noteMipmaps(mirror, texture)),
  };
}

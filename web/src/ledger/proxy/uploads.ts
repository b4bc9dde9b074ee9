// The calls that give a texture storage or pixels.
import { dimensionsOf } from '../memory/image-sources.ts';
import { faceOf, type Texture } from '../state/texture.ts';
import { Step } from '../tracking/step.ts';
import { type LevelShape, mipChain } from '../tracking/storage.ts';
import type { Destination } from '../tracking/uploads.ts';
import { asIntegers, GL, invoke } from '../webgl/gl.ts';
import { area, covers } from '../webgl/rect.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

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

type ArrayUpload = [number, number, number, number, number, number, number, number, ArrayBufferView];

function destinationOf(texture: Texture, [target, level, x, y, z, width, height, depth]: number[]): Destination {
  return { texture, subresources: texture.subresourcesAt(target, level, z, depth), rect: { x, y, width, height } };
}

/** Notes an upload with `note` if it has pixels and a place for them. False if it cannot be valid. */
function ifItFits({ subresources, rect }: Destination, depth: number, note: () => unknown): boolean {
  if (!(area(rect) * depth)) return true;
  return subresources.length >= depth && subresources.every((it) => covers(it, rect)) && note() !== false;
}

/** The forms that take a DOM source may leave its size out. */
function withSize(args: number[], length: number, at: number, ...after: number[]): number[] {
  return args.length === length ? args.toSpliced(at, 0, ...dimensionsOf(args[length - 1] as never), ...after) : args;
}

function shapeOf([target, level, internalFormat, width, height]: number[], layers: number): LevelShape {
  return { level, internalFormat, width, height, layers, firstLayer: faceOf(target) };
}

export function uploadMethods({
  context,
  state,
  storage,
  uploads,
  mipmaps,
  lostContent,
}: Uses<'context' | 'state' | 'storage' | 'uploads' | 'mipmaps' | 'lostContent'>): Methods {
  /** The call was taken for invalid, and is not recorded. If the context accepted it, that must not pass. */
  function refused(method: string): void {
    if (context.inOutage || context.gl.isContextLost() || context.saveErrors()) return;
    lostContent.reportUnrecordable(`a call of ${method} is not covered`);
  }

  /** Like `noted`, for a call on the texture that its first argument names. `note` says whether it could be valid. */
  const onTexture = (names: string[], note: (texture: Texture, args: number[], method: string) => boolean): Methods =>
    methodsFor(names, (method) => (...args: number[]): void => {
      invoke(context.gl, method, args);
      const texture = state.bindings.texture(args[0]);
      if (!texture || !note(texture, asIntegers(args), method)) refused(method);
    });

  function noteSubImage(texture: Texture, upload: Upload): boolean {
    const [target, level, x, y, z, width, height, depth, format, type, pixels, skip] = upload;
    if (typeof pixels === 'number' ? !state.bindings.buffer(GL.PIXEL_UNPACK_BUFFER) : !pixels) return true;
    const to = destinationOf(texture, upload as number[]);
    return ifItFits(to, depth, () => {
      if (ArrayBuffer.isView(pixels)) return uploads.fromArray(to, format, type, pixels, skip);
      const { method, args } = texture.layered
        ? { method: 'texSubImage3D', args: [target, level, x, y, z, width, height, depth, format, type] }
        : { method: 'texSubImage2D', args: [target, level, x, y, width, height, format, type] };
      if (typeof pixels !== 'number') return uploads.fromImage(to, { method, args }, pixels as TexImageSource);
      uploads.add(to, uploads.fromBuffer(texture, { method, args: [...args, pixels] }));
    });
  }

  const methods: Methods = {
    ...onTexture(['texImage2D', 'texImage3D'], (texture, given) => {
      if (texture.immutable) return false;
      const args = texture.layered ? given : withSize(given, 6, 3, 0).toSpliced(5, 0, 1);
      const [target, level, , width, height, depth, , format, type, pixels, skip] = args;
      if (!storage.allocateEmpty(texture, [target], shapeOf(args, depth), format, type).length) return !depth;
      texture.encodings[level] = [format, type];
      return noteSubImage(texture, [target, level, 0, 0, 0, width, height, depth, format, type, pixels, skip]);
    }),
    ...onTexture(['texSubImage2D', 'texSubImage3D'], (texture, given) => {
      const args = texture.layered ? given : withSize(given, 7, 4).toSpliced(6, 0, 1).toSpliced(4, 0, 0);
      return noteSubImage(texture, args as Upload);
    }),
    ...onTexture(['texStorage2D', 'texStorage3D'], (texture, args, method) => {
      if (texture.immutable) return false;
      const [target, levels, internalFormat, width, height, depth = 1] = args;
      const base = shapeOf([target, 0, internalFormat, width, height], target === GL.TEXTURE_CUBE_MAP ? 6 : depth);
      const chain = mipChain(texture, base, levels);
      if (!(levels > 0) || chain.length < levels) return false;
      storage.allocateChain(texture, chain, new Step({ kind: 'allocateTexture', texture, calls: [{ method, args }] }));
      return true;
    }),
    ...onTexture(['compressedTexImage2D', 'compressedTexImage3D'], (texture, args, method) => {
      if (texture.immutable) return false;
      const { command, needs } = uploads.compressed(texture, { method, args }, texture.layered ? 7 : 6);
      const allocation = new Step(command, needs);
      return storage.allocate(texture, shapeOf(args, texture.layered ? args[5] : 1), allocation).length > 0;
    }),
    ...onTexture(['compressedTexSubImage2D', 'compressedTexSubImage3D'], (texture, args, method) => {
      const to = destinationOf(texture, texture.layered ? args : args.toSpliced(6, 0, 1).toSpliced(4, 0, 0));
      const upload = uploads.compressed(texture, { method, args }, texture.layered ? 9 : 7);
      return ifItFits(to, texture.layered ? args[7] : 1, () => uploads.add(to, upload));
    }),
    ...onTexture(['generateMipmap'], (texture) => mipmaps.generate(texture)),
  };

  // Skinned meshes and glyph atlases call this many times in a frame, so its common form takes no detour.
  const general = methods.texSubImage2D as (...args: unknown[]) => void;
  function texSubImage2D(...args: ArrayUpload): void {
    const [target, level, x, y, width, height, format, type, pixels] = args;
    const common = args.length === 9 && target === GL.TEXTURE_2D && ArrayBuffer.isView(pixels);
    const texture = common ? state.bindings.texture(target) : null;
    const subresources = texture?.levels[level];
    const rect = { x: x | 0, y: y | 0, width: width | 0, height: height | 0 };
    if (!texture || !subresources?.length || !(rect.width > 0 && rect.height > 0 && covers(subresources[0], rect))) {
      general(...args);
      return;
    }
    context.gl.texSubImage2D(target, level, x, y, width, height, format, type, pixels);
    if (!uploads.fromArray({ texture, subresources, rect }, format, type, pixels)) refused('texSubImage2D');
  }
  return { ...methods, texSubImage2D };
}

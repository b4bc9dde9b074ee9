// The calls that give a texture storage or pixels.
import { dimensionsOf } from '../memory/image-sources.ts';
import { canvasCopyFrom } from '../readback/canvas-copy.ts';
import type { Buffer } from '../state/buffer.ts';
import { pixelLayout } from '../state/pixel-layout.ts';
import { faceOf, isCubeFace, parameterOf, type Texture } from '../state/texture.ts';
import { Step } from '../tracking/step.ts';
import { hasShape, type LevelShape, mipChain } from '../tracking/storage.ts';
import type { Destination } from '../tracking/uploads.ts';
import { inBrief, type Verdict } from '../tracking/validator.ts';
import { arrayTypeOf, isCommonEncoding, pixelBytes } from '../webgl/formats.ts';
import { among, asIntegers, bytesOf, fitsIn, GL, responds, send } from '../webgl/gl.ts';
import { area, covers, type Rect } from '../webgl/rect.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import { noteCanvasCopy, sourceFor } from './lost-canvases.ts';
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

function fits({ subresources, rect }: Destination, depth: number): boolean {
  const sized = (rect.width | rect.height) >= 0 && depth > 0;
  return sized && subresources.length >= depth && subresources.every((it) => covers(it, rect));
}

/** Notes an upload with `note`, unless it has no pixels. False if it has no place for them. */
function ifItFits(to: Destination, depth: number, note: () => unknown): boolean {
  return !(area(to.rect) * depth) || (fits(to, depth) && note() !== false);
}

/** The forms that take a DOM source may leave its size out. */
function withSize(args: number[], length: number, at: number, ...after: number[]): number[] {
  return args.length === length && args[length - 1]
    ? args.toSpliced(at, 0, ...dimensionsOf(args[length - 1] as never), ...after)
    : args;
}

function shapeOf([target, level, internalFormat, width, height]: number[], layers: number): LevelShape {
  return { level, internalFormat, width, height, layers, firstLayer: faceOf(target) };
}

const isPlainStorage = among(/^(RGBA8|SRGB8_ALPHA8|RGBA(16|32)F|DEPTH_COMPONENT24)$/);
const hasMipmaps = among(/^(RGBA?8?|SRGB8_ALPHA8)$/);

/** What a call does to a texture: whether it is valid, and how to record it. `note` says whether it could. */
type Effect = readonly [verdict: Verdict | null, note: () => boolean];

export function uploadMethods({
  context,
  state,
  storage,
  uploads,
  mipmaps,
  validator,
  lostContent,
  pending,
}: Uses<'pending' | 'context' | 'state' | 'storage' | 'uploads' | 'mipmaps' | 'validator' | 'lostContent'>): Methods {
  const unpackBuffer = (): Buffer | null => state.bindings.buffer(GL.PIXEL_UNPACK_BUFFER);

  /**
   * For calls on the texture that their first argument names. A verdict of null says that the sizes look wrong. The
   * context has the last word on that, since the picture would be wrong if a call that it took were left out.
   */
  const onTexture = (
    names: string[],
    effectOf: (texture: Texture, args: number[], method: string) => Effect,
  ): Methods =>
    methodsFor(names, (method) => (...args: number[]): void => {
      if (context.adopted && args.length) args[args.length - 1] = sourceFor(args[args.length - 1]);
      const call = { method, args };
      const texture = state.bindings.texture(args[0]);
      if (!texture || (method !== 'generateMipmap' && texture.layered !== method.endsWith('3D'))) {
        send(context.gl, call);
        return;
      }
      // WebGL reads undefined pixels as null, and not as an offset into a buffer.
      if (method.startsWith('texImage') && args.length === (texture.layered ? 10 : 9))
        args[args.length - 1] ??= null as never;
      const [kind, note] = effectOf(texture, asIntegers(args), method);
      const verdict =
        kind ?? String([texture.serial, state.allocations, inBrief(args), Object.values(state.pixelStore)]);
      const known = validator.known(call, verdict);
      if (known !== undefined) send(context.gl, call);
      if (!(known ?? validator.ask(call, verdict, { otherwise: kind !== null }))) {
        const unchecked = context.inOutage && validator.known(call, verdict) === undefined;
        if (unchecked) lostContent.reportUnrecordable(`a call of ${method} could not be checked`);
        return;
      }
      if (note()) return;
      if (responds(context.gl)) lostContent.reportUnrecordable(`a call of ${method} is not covered`);
    });

  function canHave({ target, immutable }: Texture, { level, width, height, layers }: LevelShape): boolean {
    const isCube = target === GL.TEXTURE_CUBE_MAP;
    const name = isCube
      ? GL.MAX_CUBE_MAP_TEXTURE_SIZE
      : target === GL.TEXTURE_3D
        ? GL.MAX_3D_TEXTURE_SIZE
        : GL.MAX_TEXTURE_SIZE;
    const side = validator.limit(name) / 2 ** level;
    const layersMax = target === GL.TEXTURE_2D_ARRAY ? validator.limit(GL.MAX_ARRAY_TEXTURE_LAYERS) : side;
    if (immutable || (level | width | height | layers) < 0 || Math.max(width, height, 1) > side) return false;
    if (context.webgl1 && level && (width & (width - 1) || height & (height - 1))) return false;
    return isCube ? width === height : layers <= layersMax;
  }

  /** For an upload whose destination is in order. */
  function verdictOnPixels(texture: Texture, internalFormat: number, upload: Upload): Verdict | null {
    const [target, , , , , width, height, depth, format, type, pixels, skip] = upload;
    const store = state.pixelStore;
    const buffer = unpackBuffer();
    const layers = texture.layered ? depth : 0;
    const { end } = pixelLayout(store, 'unpack', pixelBytes(format, type), width, height, layers);
    const Type = arrayTypeOf(type);
    let plain = !buffer && target !== GL.TEXTURE_CUBE_MAP && (!context.webgl1 || internalFormat === format);
    if (ArrayBuffer.isView(pixels)) {
      if (!fitsIn(pixels, skip) || end > bytesOf(pixels, skip).length) return null;
      plain &&= pixels instanceof Type;
    } else if (typeof pixels === 'number') {
      if (!buffer || pixels < 0 || pixels + end > buffer.size || pixels % Type.BYTES_PER_ELEMENT) return null;
      if (state.bindings.captures(buffer)) return null;
    } else if (pixels) {
      const [sourceWidth, sourceHeight] = dimensionsOf(pixels);
      // Some browsers ignore an image that has not loaded, and raise no error.
      if (!(sourceWidth * sourceHeight)) return false;
      const rows = (store[GL.UNPACK_SKIP_IMAGES] + layers - 1) * (store[GL.UNPACK_IMAGE_HEIGHT] || height);
      const bottom = store[GL.UNPACK_SKIP_ROWS] + height + (layers && rows);
      if (store[GL.UNPACK_SKIP_PIXELS] + width > sourceWidth || bottom > sourceHeight) return null;
      plain &&= type === GL.UNSIGNED_BYTE;
    }
    const converts =
      (layers > 0 || buffer) && store[GL.UNPACK_FLIP_Y_WEBGL] + store[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL] > 0;
    if (plain && !converts && isCommonEncoding(internalFormat, format, type)) return true;
    const place = isCubeFace(target) || target;
    return String([place, internalFormat, format, type, pixels?.constructor.name, Boolean(buffer), converts]);
  }

  /** `dataAt` is where its data begin among the arguments. Nearly all formats have blocks of 4 x 4. */
  function compressedKind(args: number[], dataAt: number, { x, y, width, height }: Rect, depth: number): string | null {
    const [data, skip, count] = args.slice(dataAt) as [ArrayBufferView, number?, number?];
    if (!ArrayBuffer.isView(data) || !fitsIn(data, skip, count) || unpackBuffer()) return null;
    const blockBytes = bytesOf(data, skip, count).length / (Math.ceil(width / 4) * Math.ceil(height / 4) * depth);
    return String([isCubeFace(args[0]) || args[0], args[1] > 0, blockBytes, (x | y) & 3, width & 3, height & 3]);
  }

  function noteSubImage(texture: Texture, upload: Upload): boolean {
    const [target, level, x, y, z, width, height, depth, format, type, pixels, skip] = upload;
    if (typeof pixels === 'number' ? !unpackBuffer() : !pixels) return true;
    const to = destinationOf(texture, upload as number[]);
    return ifItFits(to, depth, () => {
      if (ArrayBuffer.isView(pixels)) return uploads.fromArray(to, format, type, pixels, skip);
      const { method, args } = texture.layered
        ? { method: 'texSubImage3D', args: [target, level, x, y, z, width, height, depth, format, type] }
        : { method: 'texSubImage2D', args: [target, level, x, y, width, height, format, type] };
      if (typeof pixels === 'number') {
        return uploads.add(to, uploads.fromBuffer(texture, { method, args: [...args, pixels] }));
      }
      const image = pixels as TexImageSource;
      const [first] = to.subresources;
      uploads.fromImage(to, { method, args }, image);
      if ('getContext' in image && covers(to.rect, first)) {
        noteCanvasCopy(image, canvasCopyFrom(context, state, pending, first));
      }
    });
  }

  const methods: Methods = {
    ...onTexture(['texImage2D', 'texImage3D'], (texture, given) => {
      const args = texture.layered ? given : withSize(given, 6, 3, 0).toSpliced(5, 0, 1);
      const [target, level, internalFormat, width, height, depth, border, format, type, pixels, skip] = args;
      const upload: Upload = [target, level, 0, 0, 0, width, height, depth, format, type, pixels, skip];
      const shape = shapeOf(args, depth);
      const note = (): boolean => {
        if (!storage.allocateEmpty(texture, [target], shape, format, type).length) return !depth;
        texture.encodings[level] = [format, type];
        return noteSubImage(texture, upload);
      };
      return [!border && canHave(texture, shape) ? verdictOnPixels(texture, internalFormat, upload) : null, note];
    }),
    ...onTexture(['texSubImage2D', 'texSubImage3D'], (texture, given) => {
      const args = texture.layered ? given : withSize(given, 7, 4).toSpliced(6, 0, 1).toSpliced(4, 0, 0);
      const to = destinationOf(texture, args);
      const [image] = to.subresources;
      // An unsized format takes only the type that it was made with.
      const inOrder = fits(to, args[7]) && (image.type || args[9]) === args[9];
      const verdict = inOrder ? verdictOnPixels(texture, image.internalFormat, args as Upload) : null;
      return [verdict, (): boolean => noteSubImage(texture, args as Upload)];
    }),
    ...onTexture(['texStorage2D', 'texStorage3D'], (texture, args, method) => {
      const [target, levels, internalFormat, width, height, depth = 1] = args;
      const base = shapeOf([target, 0, internalFormat, width, height], target === GL.TEXTURE_CUBE_MAP ? 6 : depth);
      const chain = mipChain(texture, base, levels);
      const inOrder = target === texture.target && levels > 0 && chain.length === levels && width * height * depth > 0;
      const plain = target !== GL.TEXTURE_3D && isPlainStorage(internalFormat);
      const note = (): boolean => {
        const allocation = new Step({ kind: 'allocateTexture', texture, calls: [{ method, args }] });
        storage.allocateChain(texture, chain, allocation);
        return true;
      };
      return [
        inOrder && canHave(texture, base) ? plain || `${target} ${internalFormat} ${(width | height) & 3}` : null,
        note,
      ];
    }),
    ...onTexture(['compressedTexImage2D', 'compressedTexImage3D'], (texture, args, method) => {
      const dataAt = texture.layered ? 7 : 6;
      const shape = shapeOf(args, texture.layered ? args[5] : 1);
      const kind =
        canHave(texture, shape) &&
        !args[dataAt - 1] &&
        compressedKind(args, dataAt, { ...shape, x: 0, y: 0 }, shape.layers);
      const note = (): boolean => {
        const { command, needs } = uploads.compressed(texture, { method, args }, dataAt);
        return storage.allocate(texture, shape, new Step(command, needs)).length > 0;
      };
      return [kind ? `${kind} ${shape.internalFormat}` : null, note];
    }),
    ...onTexture(['compressedTexSubImage2D', 'compressedTexSubImage3D'], (texture, args, method) => {
      const [dataAt, depth] = texture.layered ? [9, args[7]] : [7, 1];
      const to = destinationOf(texture, texture.layered ? args : args.toSpliced(6, 0, 1).toSpliced(4, 0, 0));
      const [image] = to.subresources;
      const kind = fits(to, depth) && compressedKind(args, dataAt, to.rect, depth);
      const note = (): boolean =>
        ifItFits(to, depth, () => uploads.add(to, uploads.compressed(texture, { method, args }, dataAt)));
      return [kind ? String([kind, image.internalFormat, args[dataAt - 1], covers(to.rect, image)]) : null, note];
    }),
    ...onTexture(['generateMipmap'], (texture, [target]) => {
      const base = texture.levels[parameterOf(texture.parameters, GL.TEXTURE_BASE_LEVEL)] ?? [];
      const [image] = base;
      const whole = base.length === 6 || target !== GL.TEXTURE_CUBE_MAP;
      const inOrder =
        target === texture.target && whole && image && area(image) > 0 && base.every((it) => hasShape(it, image));
      const plain = inOrder && hasMipmaps(image.internalFormat) && (!image.type || image.type === GL.UNSIGNED_BYTE);
      return [
        inOrder ? plain || `${image.internalFormat} ${image.type}` : null,
        (): boolean => mipmaps.generate(texture),
      ];
    }),
  };

  // Skinned meshes and glyph atlases call this many times in a frame, so its common form takes no detour.
  const general = methods.texSubImage2D as (...args: unknown[]) => void;
  function texSubImage2D(...args: ArrayUpload): void {
    const [target, level, x, y, width, height, format, type, pixels] = args;
    const common = args.length === 9 && target === GL.TEXTURE_2D && pixels instanceof arrayTypeOf(type);
    const texture = common && !unpackBuffer() ? state.bindings.texture(target) : null;
    const subresources = texture?.levels[level];
    const image = subresources?.[0];
    const rect = { x: x | 0, y: y | 0, width: width | 0, height: height | 0 };
    const inOrder = image && rect.width > 0 && rect.height > 0 && covers(image, rect) && (image.type || type) === type;
    const plain = texture && inOrder && isCommonEncoding(image.internalFormat, format, type);
    if (plain && uploads.fromArray({ texture, subresources, rect }, format, type, pixels))
      context.gl.texSubImage2D(target, level, x, y, width, height, format, type, pixels);
    else general(...args);
  }
  return { ...methods, texSubImage2D };
}

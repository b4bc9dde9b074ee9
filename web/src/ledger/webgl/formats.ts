import { among, constantsLike, GL } from './gl.ts';

type PixelArray = Uint8Array | Int8Array | Uint16Array | Int16Array | Uint32Array | Int32Array | Float32Array;

export interface PixelArrayType {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): PixelArray;
  readonly BYTES_PER_ELEMENT: number;
}

/** How an image's pixels travel to the CPU and back: always as four channels. */
export interface Transfer {
  /** The texture format that takes the pixels as they were read. */
  readonly staging: number;
  readonly format: number;
  readonly type: number;
  /** The GLSL prefix of its sampler and vector types. */
  readonly prefix: '' | 'i' | 'u';
}

const transfer = (staging: number, type: number, prefix: Transfer['prefix'] = ''): Transfer => ({
  staging,
  format: prefix ? GL.RGBA_INTEGER : GL.RGBA,
  type,
  prefix,
});

const [R16_EXT, RG16_EXT, RGBA16_EXT] = [0x822a, 0x822c, 0x805b];
export const [HALF_FLOAT_OES, SRGB_ALPHA_EXT] = [0x8d61, 0x8c42];

export const BYTES = transfer(GL.RGBA8, GL.UNSIGNED_BYTE);
export const HALF_FLOATS = transfer(GL.RGBA16F, GL.HALF_FLOAT);
export const FLOATS = transfer(GL.RGBA32F, GL.FLOAT);
/** WebGL 1 names half floats by another constant. */
export const HALF_FLOATS_OES = transfer(GL.RGBA16F, HALF_FLOAT_OES);
/** Luminance and alpha, which cannot be attached to a framebuffer. Only a draw that samples them can read them. */
export const SAMPLED = transfer(GL.RGBA8, GL.UNSIGNED_BYTE);
const SIGNED = transfer(GL.RGBA32I, GL.INT, 'i');
const UNSIGNED = transfer(GL.RGBA32UI, GL.UNSIGNED_INT, 'u');

const each = (formats: number[], how: Transfer): [number, Transfer][] => formats.map((format) => [format, how]);
const named = (pattern: RegExp): number[] => constantsLike(pattern).map(([value]) => value);

const TRANSFERS = new Map([
  ...each(named(/^(RGBA?8?|RG?8|RGB565|RGBA4|RGB5_A1)$/), BYTES),
  ...each(named(/^(R|RG|RGBA)16F$/), HALF_FLOATS),
  ...each(named(/^((R|RG|RGBA)32F|R11F_G11F_B10F)$/), FLOATS),
  ...each(named(/^(R|RG|RGBA)\d+I$/), SIGNED),
  ...each(named(/^((R|RG|RGBA)\d+|RGB10_A2)UI$/), UNSIGNED),
  ...each([GL.SRGB8_ALPHA8], transfer(GL.SRGB8_ALPHA8, GL.UNSIGNED_BYTE)),
  ...each([SRGB_ALPHA_EXT], { ...transfer(SRGB_ALPHA_EXT, GL.UNSIGNED_BYTE), format: SRGB_ALPHA_EXT }),
  ...each([GL.ALPHA, GL.LUMINANCE, GL.LUMINANCE_ALPHA], SAMPLED),
  ...each([GL.RGB10_A2], transfer(GL.RGB10_A2, GL.UNSIGNED_INT_2_10_10_10_REV)),
  ...each([R16_EXT, RG16_EXT, RGBA16_EXT], transfer(RGBA16_EXT, GL.UNSIGNED_SHORT)),
]);

/** Undefined for a colour format that cannot be read. `type` counts for the unsized formats of WebGL 1. */
export function transferOf(internalFormat: number, type = 0): Transfer | undefined {
  const transfer = TRANSFERS.get(internalFormat);
  if (transfer === SAMPLED) return type === GL.UNSIGNED_BYTE ? transfer : undefined;
  if (transfer !== BYTES) return transfer;
  return type === GL.FLOAT ? FLOATS : type === HALF_FLOAT_OES ? HALF_FLOATS_OES : transfer;
}

export const DEPTH_FORMATS = new Set(named(/^DEPTH(_COMPONENT\d*F?|_STENCIL|\w+_STENCIL8)$/));
export const STENCIL_FORMATS = new Set(named(/^(STENCIL_INDEX8|DEPTH_STENCIL|DEPTH\w+_STENCIL8)$/));

const ARRAY_TYPES = new Map<number, PixelArrayType>([
  [GL.UNSIGNED_BYTE, Uint8Array],
  [GL.BYTE, Int8Array],
  [GL.SHORT, Int16Array],
  [GL.INT, Int32Array],
  [GL.FLOAT, Float32Array],
  [HALF_FLOAT_OES, Uint16Array],
  ...named(/^(HALF_FLOAT|UNSIGNED_SHORT[_\d]*)$/).map((type): [number, PixelArrayType] => [type, Uint16Array]),
  ...named(/^UNSIGNED_INT(_\d\w*)?$/).map((type): [number, PixelArrayType] => [type, Uint32Array]),
]);
const PACKED_TYPES = new Set(named(/^UNSIGNED_(SHORT|INT)_\d/));
const CHANNELS = new Map([
  ...constantsLike(/^(RG|RGB|RGBA)(_INTEGER)?$/).map(([format, [, name]]): [number, number] => [format, name.length]),
  [GL.LUMINANCE_ALPHA, 2],
  [GL.SRGB, 3],
  [SRGB_ALPHA_EXT, 4],
]);

export function arrayTypeOf(type: number): PixelArrayType {
  return ARRAY_TYPES.get(type) ?? Uint8Array;
}

export function pixelBytes(format: number, type: number): number {
  return arrayTypeOf(type).BYTES_PER_ELEMENT * (PACKED_TYPES.has(type) ? 1 : (CHANNELS.get(format) ?? 1));
}

/** `bytes` as the kind of array that WebGL demands for `type`. */
export function viewAs(type: number, bytes: Uint8Array): PixelArray {
  const Type = arrayTypeOf(type);
  return new Type(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT));
}

/** A format and type that `texImage2D` accepts for a colour format that can be copied into. */
export function encodingOf(internalFormat: number): [format: number, type: number] {
  const [, [, channels, bits, kind] = []] =
    constantsLike(/^S?(RGBA|RGB|RG|R)(\d+)\w*?(UI|I|F)?$/).find(([value]) => value === internalFormat) ?? [];
  if (!channels) return [internalFormat, GL.UNSIGNED_BYTE];
  const constants = GL as unknown as Record<string, number>;
  const withAlpha = [GL.SRGB8_ALPHA8, GL.RGB5_A1, GL.RGB10_A2, GL.RGB10_A2UI].includes(internalFormat as never);
  const layout = withAlpha
    ? 'RGBA'
    : internalFormat === GL.R11F_G11F_B10F
      ? 'RGB'
      : channels === 'R'
        ? 'RED'
        : channels;
  const format = constants[kind?.endsWith('I') ? `${layout}_INTEGER` : layout];
  if (bits === '10') return [format, GL.UNSIGNED_INT_2_10_10_10_REV];
  if (kind === 'F') return [format, GL.FLOAT];
  const type = { 16: 'SHORT', 32: 'INT' }[bits] ?? 'BYTE';
  return [format, constants[kind === 'I' ? type : `UNSIGNED_${type}`]];
}

const isCommon = among(/^(RGBA?|ALPHA|LUMINANCE(_ALPHA)?|SRGB8_ALPHA8|R(G|GB|GBA)?(8|32F|(8|16|32)U?I))$/);
const commonEncodings = new Map<number, number[]>();

/** Whether every WebGL 2 context takes such pixels for such a texture. In WebGL 1 that holds for the unsized ones. */
export function isCommonEncoding(internalFormat: number, format: number, type: number): boolean {
  if (!isCommon(internalFormat)) return false;
  if (!commonEncodings.has(internalFormat)) commonEncodings.set(internalFormat, encodingOf(internalFormat));
  const common = commonEncodings.get(internalFormat) as number[];
  return format === common[0] && type === common[1];
}

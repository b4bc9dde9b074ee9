// Keeps calls that the context refuses from the methods that record them. Binds, uniforms and uploads check their own.
import type { Buffer } from '../state/buffer.ts';
import type { ImageResource } from '../state/image-resource.ts';
import { pixelLayout } from '../state/pixel-layout.ts';
import type { Program } from '../state/program.ts';
import type { Handle } from '../state/resource.ts';
import { isCubeFace, type Sampler, type Texture } from '../state/texture.ts';
import type { Verdict } from '../tracking/validator.ts';
import { pixelBytes } from '../webgl/formats.ts';
import { among, asIntegers, fitsIn, GL } from '../webgl/gl.ts';
import { covers, rectOf } from '../webgl/rect.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

type Rule = (...args: never[]) => Verdict;
type Test = (value: number) => boolean;

// What WebGL 1 and 2 both accept. Any other value is put to the context.
const isComparison: Test = (value) => value >= GL.NEVER && value <= GL.ALWAYS;
const isFace = among(/^(FRONT|BACK|FRONT_AND_BACK)$/);
const isFactor = among(/^(ZERO|ONE|(ONE_MINUS_)?(SRC|DST)_(COLOR|ALPHA))$/);
const isEquation = among(/^FUNC_/);
const isStencilOp = among(/^(KEEP|ZERO|REPLACE|INVERT|(IN|DE)CR(_WRAP)?)$/);
const isCapability = among(/^(BLEND|CULL_FACE|DITHER|\w+_TEST|POLYGON_OFFSET_FILL|SAMPLE_(ALPHA_TO_)?COVERAGE)$/);
const isWrap = among(/^(REPEAT|MIRRORED_REPEAT|CLAMP_TO_EDGE)$/);
const isComponent = among(/^((UNSIGNED_)?(BYTE|SHORT)|FLOAT)$/);
const isUsage = among(/^(STATIC|DYNAMIC|STREAM)_DRAW$/);
const isFramebuffer = among(/^(DRAW_|READ_)?FRAMEBUFFER$/);
const isPoint = among(/^(COLOR_ATTACHMENT0|(DEPTH|STENCIL|DEPTH_STENCIL)_ATTACHMENT)$/);
const PARAMETERS: Record<number, Test | undefined> = {
  [GL.TEXTURE_MAG_FILTER]: among(/^(NEAREST|LINEAR)$/),
  [GL.TEXTURE_MIN_FILTER]: among(/^(NEAREST|LINEAR)(_MIPMAP_\w+)?$/),
  [GL.TEXTURE_WRAP_S]: isWrap,
  [GL.TEXTURE_WRAP_T]: isWrap,
};
const CLEAR_BITS = GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT;
/** Enums lie above this. Below it, only the sign of a level, a LOD or an anisotropy can be wrong. */
const ENUM_MIN = 256;

const enums =
  (...tests: Test[]) =>
  (...args: number[]): Verdict =>
    tests.every((test, at) => test(args[at])) || String(args);
const hasSize = (_x: number, _y: number, width: number, height: number): boolean => (width | height) >= 0;
const parameter = (name: number, value: number): Verdict =>
  PARAMETERS[name]?.(value) || `${name} ${value < ENUM_MIN ? Math.sign(value | 0) : value}`;

function rulesFor({ context, state, validator }: Uses<'context' | 'state' | 'validator'>): Record<string, Rule> {
  const below = (limit: number, index: number): boolean => index >>> 0 < validator.limit(limit);
  const isAttribute = (index: number): boolean => below(GL.MAX_VERTEX_ATTRIBS, index);
  const drawKind = (): string => validator.kindOf(state.bindings.drawFramebuffer).text;
  const readKind = (): string => validator.kindOf(state.bindings.readFramebuffer).text;
  /** Browsers differ on a buffer that is also bound for transform feedback. */
  const onBuffer = (buffer: Buffer, target: number): Verdict =>
    !state.bindings.captures(buffer) || `${target} ${state.bindings.usesOtherwise(buffer)}`;

  const pointer =
    (integer: boolean) =>
    (index: number, size: number, type: number, stride: number, offset: number): Verdict => {
      if (!isAttribute(index) || stride >>> 0 > 255 || offset < 0) return false;
      if (offset >= 1 && !state.bindings.buffer(GL.ARRAY_BUFFER)) return false;
      const misaligned = (stride | offset) & 3;
      return (
        (!integer && !misaligned && size >= 1 && size <= 4 && isComponent(type)) || `${size} ${type} ${misaligned}`
      );
    };
  const floatPointer = pointer(false);

  const attachment = (target: number, point: number, handle: Handle<ImageResource> | null, rest: Verdict): Verdict =>
    state.objects.usable(handle)?.bound !== false &&
    !state.bindings.framebuffer(target).isCanvas &&
    state.objects.usable(handle) !== undefined &&
    ((rest === true && isFramebuffer(target) && isPoint(point)) || `${target} ${point} ${!handle} ${rest}`);

  const renderbuffer = (target: number, samples: number, format: number, width: number, height: number): Verdict =>
    state.bindings.renderbuffer !== null &&
    Math.max(width >>> 0, height >>> 0) <= validator.limit(GL.MAX_RENDERBUFFER_SIZE) &&
    `${target} ${samples} ${format}`;

  const range = (target: number, index: number, handle: unknown, offset = 0, size = 4): boolean => {
    const uniform = target === GL.UNIFORM_BUFFER;
    if (!below(uniform ? GL.MAX_UNIFORM_BUFFER_BINDINGS : GL.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS, index))
      return false;
    const misaligned = uniform ? offset % validator.limit(GL.UNIFORM_BUFFER_OFFSET_ALIGNMENT, 1) : (offset | size) & 3;
    return !handle || (offset >= 0 && size > 0 && !misaligned);
  };

  const imagesOf = (target: number): readonly string[] => validator.kindOf(state.bindings.framebuffer(target)).images;

  const copyToTexture = (target: number, level: number, z: number, kind: unknown): Verdict => {
    const texture = state.bindings.texture(target);
    const layer = isCubeFace(target) ? target - GL.TEXTURE_CUBE_MAP_POSITIVE_X : z;
    const loop = imagesOf(GL.READ_FRAMEBUFFER).indexOf(String([texture?.serial, level, layer]));
    return texture !== null && `${target} ${loop} ${kind} ${readKind()}`;
  };

  const copyToPart = (target: number, level: number, z: number, rect: number[]): Verdict => {
    const [image] = state.bindings.texture(target)?.subresourcesAt(target, level, z) ?? [];
    if (!image || (rect[2] | rect[3]) < 0 || !covers(image, rectOf(asIntegers(rect)))) return false;
    return copyToTexture(target, level, z, [image.internalFormat, image.type]);
  };

  const rules: Record<string, Rule> = {
    'enable disable': enums(isCapability),
    blendFunc: enums(isFactor, isFactor),
    blendFuncSeparate: enums(isFactor, isFactor, isFactor, isFactor),
    blendEquation: enums(isEquation),
    blendEquationSeparate: enums(isEquation, isEquation),
    'depthFunc stencilFunc': enums(isComparison),
    stencilFuncSeparate: enums(isFace, isComparison),
    'cullFace stencilMaskSeparate': enums(isFace),
    stencilOp: enums(isStencilOp, isStencilOp, isStencilOp),
    stencilOpSeparate: enums(isFace, isStencilOp, isStencilOp, isStencilOp),
    frontFace: enums(among(/^C?CW$/)),
    hint: (...args: number[]) => String(args),
    'viewport scissor': hasSize,
    lineWidth: (width: number) => width > 0,
    depthRange: (near: number, far: number) => !(near > far),
    pixelStorei: (name: number, value: number) =>
      name !== GL.UNPACK_COLORSPACE_CONVERSION_WEBGL || !(value | 0) || value === GL.BROWSER_DEFAULT_WEBGL,

    'texParameteri texParameterf': (target: number, name: number, value: number) =>
      state.bindings.texture(target)?.target === +target && parameter(name, value),
    'samplerParameteri samplerParameterf': (handle: Handle<Sampler>, name: number, value: number) =>
      Boolean(state.objects.usable(handle)) && parameter(name, value),
    bindSampler: (unit: number) => below(GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS, unit),

    'enableVertexAttribArray disableVertexAttribArray vertexAttribDivisor': isAttribute,
    vertexAttribPointer: (index: number, size: number, type: number, _: boolean, stride: number, offset: number) =>
      floatPointer(index, size, type, stride, offset),
    vertexAttribIPointer: pointer(true),

    bindBufferBase: (target: number, index: number, handle: unknown) => range(target, index, handle),
    bindBufferRange: range,
    bufferData(target: number, data: unknown, usage: number, skip?: number, count?: number): Verdict {
      const buffer = state.bindings.buffer(target);
      if (!buffer || !fitsIn(data, skip, count)) return false;
      const bound = onBuffer(buffer, target);
      const sized = data !== null && !(typeof data === 'number' && data < 0);
      return (bound === true && isUsage(usage)) || (sized && `${usage} ${bound}`);
    },
    bufferSubData(target: number, offset: number, data: ArrayBufferView, skip?: number, count?: number): Verdict {
      const buffer = state.bindings.buffer(target);
      return buffer !== null && !(offset <= -1) && fitsIn(data, skip, count) && onBuffer(buffer, target);
    },
    copyBufferSubData(read: number, write: number, from: number, to: number, size: number): Verdict {
      const { bindings } = state;
      const [source, destination] = [bindings.buffer(read), bindings.buffer(write)];
      if (!source || !destination || source.forIndices !== destination.forIndices) return false;
      if (source === destination && Math.abs(from - to) < size) return false;
      const kinds = [onBuffer(source, read), onBuffer(destination, write)];
      return kinds.every((kind) => kind === true) || String(kinds);
    },

    bindRenderbuffer: (target: number) => +target === GL.RENDERBUFFER,
    renderbufferStorage: (target: number, format: number, width: number, height: number) =>
      renderbuffer(target, 0, format, width, height),
    renderbufferStorageMultisample: renderbuffer,
    framebufferRenderbuffer: (target: number, point: number, kind: number, handle: Handle<ImageResource> | null) =>
      +kind === GL.RENDERBUFFER && attachment(target, point, handle, true),
    framebufferTexture2D(target: number, point: number, face: number, handle: Handle<Texture> | null, level: number) {
      const texture = state.objects.usable(handle);
      const matches = isCubeFace(face) ? GL.TEXTURE_CUBE_MAP : face === GL.TEXTURE_2D && face;
      const plain = matches && (texture ? texture.target === matches && (!level || level in texture.levels) : !level);
      return attachment(target, point, handle, plain || `${face} ${texture?.target} ${level}`);
    },
    framebufferTextureLayer(target: number, point: number, handle: Handle<Texture>, level: number, layer: number) {
      const texture = state.objects.usable(handle);
      const plain = texture?.layered && texture.subresourcesAt(texture.target, level, layer).length > 0;
      return attachment(target, point, handle, plain || `${texture?.target} ${level} ${layer}`);
    },
    drawBuffers(points: number[]): Verdict {
      const { isCanvas } = state.bindings.drawFramebuffer;
      const plain = points?.length === 1 && points[0] === (isCanvas ? GL.BACK : GL.COLOR_ATTACHMENT0);
      return plain || `${isCanvas} ${points}`;
    },
    readBuffer(point: number): Verdict {
      const { isCanvas } = state.bindings.readFramebuffer;
      return point === (isCanvas ? GL.BACK : GL.COLOR_ATTACHMENT0) || `${isCanvas} ${point}`;
    },

    clear: (mask: number) =>
      !(mask & ~CLEAR_BITS) &&
      (validator.kindOf(state.bindings.drawFramebuffer).plain || `${mask & GL.COLOR_BUFFER_BIT} ${drawKind()}`),
    'clearBufferfv clearBufferiv clearBufferuiv': (buffer: number, index: number, values: number[], skip = 0) =>
      `${buffer} ${index} ${Math.min(values?.length - skip, 4)} ${drawKind()}`,
    clearBufferfi: (buffer: number, index: number) => `${buffer} ${index} ${drawKind()}`,
    blitFramebuffer(...args: number[]): Verdict {
      const sameRect = args.slice(0, 4).every((value, at) => value === args[at + 4]);
      const drawn = imagesOf(GL.DRAW_FRAMEBUFFER);
      const shared = imagesOf(GL.READ_FRAMEBUFFER).map((image) => drawn.indexOf(image));
      return `${args[8]} ${args[9]} ${sameRect} ${shared} ${readKind()} ${drawKind()}`;
    },
    copyTexImage2D(...[target, level, format, , , width, height, border]: number[]): Verdict {
      const limit = validator.limit(isCubeFace(target) ? GL.MAX_CUBE_MAP_TEXTURE_SIZE : GL.MAX_TEXTURE_SIZE);
      const fits = level >= 0 && !border && Math.max(width >>> 0, height >>> 0) <= limit >>> level;
      const shape = context.webgl1 && level ? [width, height] : width === height;
      return fits && !state.bindings.texture(target)?.immutable && copyToTexture(target, level, 0, [format, shape]);
    },
    copyTexSubImage2D: (...[target, level, x, y, , , width, height]: number[]) =>
      copyToPart(target, level, 0, [x, y, width, height]),
    copyTexSubImage3D: (...[target, level, x, y, z, , , width, height]: number[]) =>
      copyToPart(target, level, z, [x, y, width, height]),
    readPixels(...[, , width, height, format, type, offset]: number[]): Verdict {
      const buffer = state.bindings.buffer(GL.PIXEL_PACK_BUFFER);
      if (!buffer) return true;
      const { end } = pixelLayout(state.pixelStore, 'pack', pixelBytes(format, type), width | 0, height | 0);
      const fits = typeof offset === 'number' && (width | height) >= 0 && offset >= 0 && offset + end <= buffer.size;
      return fits && `${format} ${type} ${offset & 3} ${onBuffer(buffer, 0)} ${readKind()}`;
    },

    bindAttribLocation: (_: unknown, index: number) => isAttribute(index),
    uniformBlockBinding: (_: unknown, _block: number, binding: number) =>
      below(GL.MAX_UNIFORM_BUFFER_BINDINGS, binding),
    transformFeedbackVaryings: (_: unknown, names: string[], mode: number) =>
      mode === GL.INTERLEAVED_ATTRIBS ||
      (mode === GL.SEPARATE_ATTRIBS && !(names?.length > validator.limit(GL.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS))),
    linkProgram: (handle: Handle<Program>) => state.bindings.feedback.active?.program.handle !== handle || !handle,
  };
  for (const form of ['1f', '2f', '3f', '4f', 'I4i', 'I4ui']) {
    const width = Number(/\d/.exec(form));
    rules[`vertexAttrib${form}`] = isAttribute;
    rules[`vertexAttrib${form}v`] = (index: number, values: number[]): boolean =>
      isAttribute(index) && values?.length >= width;
  }
  return rules;
}

/** Each of these calls may be made twice over to the same effect: once to ask, and once to be recorded. */
export function validate(methods: Methods, parts: Uses<'context' | 'state' | 'validator' | 'forward'>): void {
  const { validator, forward } = parts;
  for (const [names, rule] of Object.entries(rulesFor(parts))) {
    for (const method of names.split(' ')) {
      const recorded = methods[method];
      methods[method] = (...args: never[]): void => {
        const verdict = rule(...args);
        const known = verdict === true || validator.known({ method, args }, verdict);
        if (known === false) forward(method, args);
        else if (known || validator.ask({ method, args }, verdict)) recorded(...args);
      };
    }
  }
}

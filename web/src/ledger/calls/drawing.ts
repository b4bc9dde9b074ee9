// Calls by which the GPU writes or reads pixels. Each is noted before it is made, since noting it may first bring
// deferred content back.
import { encodingOf } from '../content/formats.ts';
import type { Recording } from '../content/frames.ts';
import { emptyLevel } from '../content/mipmaps.ts';
import { allocationsOf, recordDraw, recordOnTarget } from '../content/recording.ts';
import { allocate, surfacesOf, textureWrite } from '../content/storage.ts';
import { ASPECT_BITS, type Aspect, type Surface } from '../content/surface.ts';
import { unfilled } from '../content/uploads.ts';
import { covers, type Rect } from '../content/write.ts';
import { asIntegers, type Calls, callsFor, GL, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { faceOf } from '../objects/framebuffer.ts';
import type { Replay } from '../replay.ts';
import { copyOfArgument } from './state.ts';

const aspectsIn = (mask: number): Aspect[] =>
  (Object.keys(ASPECT_BITS) as Aspect[]).filter((aspect) => mask & ASPECT_BITS[aspect]);
const rectOf = ([x, y, width, height]: readonly unknown[]): Rect => ({ x, y, width, height }) as Rect;

export function noteDraw(mirror: Mirror, method: string, args: unknown[], extension?: string): void {
  const targets = mirror.frames.draw(args[0] as number);
  if (targets) recordDraw(mirror, targets, { method, extension, args: args.map(copyOfArgument) });
}

export function drawCalls(mirror: Mirror): Calls {
  return {
    drawElements(mode: number, count: number, type: number, offset: number): void {
      const targets = mirror.frames.draw(mode);
      if (targets) recordDraw(mirror, targets, { method: 'drawElements', args: [mode, count, type, offset] });
      mirror.gl.drawElements(mode, count, type, offset);
    },
    drawArrays(mode: number, first: number, count: number): void {
      const targets = mirror.frames.draw(mode);
      if (targets) recordDraw(mirror, targets, { method: 'drawArrays', args: [mode, first, count] });
      mirror.gl.drawArrays(mode, first, count);
    },
    ...before(mirror, ['drawArraysInstanced', 'drawElementsInstanced', 'drawRangeElements'], (args, method) =>
      noteDraw(mirror, method, args),
    ),
  };
}

function before(mirror: Mirror, methods: string[], note: (args: number[], method: string) => void): Calls {
  return callsFor(methods, (method) => (...args: number[]): void => {
    mirror.frames.begin();
    note(args, method);
    invoke(mirror.gl, method, args);
  });
}

function scissorSpares({ settings }: Mirror, surface: Surface): boolean {
  return settings.isEnabled(GL.SCISSOR_TEST) && !covers(rectOf(asIntegers(settings.argsOf('scissor'))), surface);
}

function maskSpares({ settings }: Mirror, aspect: Aspect): boolean {
  if (aspect === 'depth') return !settings.argsOf('depthMask')[0];
  if (aspect === 'colour') return settings.family('colorMask').some((args) => !args.slice(-4).every(Boolean));
  return settings.family('stencilMask').some((args) => ((args.at(-1) as number) & 0xff) !== 0xff);
}

export function clearCalls(mirror: Mirror): Calls {
  const { frames } = mirror;

  function noteClear(method: string, given: unknown[], targets: Surface[]): void {
    if (mirror.settings.isEnabled(GL.RASTERIZER_DISCARD)) return;
    if (mirror.bindings.drawFramebuffer.isCanvas) frames.show(null);
    if (!targets.length) return;
    const recording = (): Recording => {
      const args = given.map(copyOfArgument);
      return recordOnTarget(mirror, [], ({ gl }) => invoke(gl, method, args));
    };
    for (const target of targets) {
      frames.write(target, !scissorSpares(mirror, target) && !maskSpares(mirror, target.aspect), [], recording);
    }
  }

  const targetsOf = (aspects: Aspect[]): Surface[] =>
    aspects.flatMap((aspect) => frames.targets(mirror.bindings.drawFramebuffer)[aspect]);

  return {
    ...before(mirror, ['clear'], (args, method) =>
      noteClear(method, args, frames.fleeting ? [] : targetsOf(aspectsIn(args[0]))),
    ),
    ...before(mirror, ['clearBufferfv', 'clearBufferiv', 'clearBufferuiv', 'clearBufferfi'], (args, method) => {
      const [buffer, index] = args;
      const framebuffer = mirror.bindings.drawFramebuffer;
      const aspects: Aspect[] =
        buffer === GL.DEPTH ? ['depth'] : buffer === GL.STENCIL ? ['stencil'] : ['depth', 'stencil'];
      const colour = frames.surfacesAt(framebuffer, framebuffer.wiring.drawBuffers[index]);
      noteClear(method, args, buffer === GL.COLOR ? colour : targetsOf(aspects));
    }),
    // Browsers may keep invalidated content, and some engines count on that, so these change no recipe.
    ...before(mirror, ['invalidateFramebuffer', 'invalidateSubFramebuffer'], () => {}),
  };
}

export function copyCalls(mirror: Mirror): Calls {
  const { frames } = mirror;

  /** What the read framebuffer offers for an aspect, and how to read the same again. Null for a canvas not kept. */
  function reading(aspect: Aspect): { sources: Surface[]; again: ((replay: Replay, work: () => void) => void) | null } {
    const framebuffer = mirror.bindings.readFramebuffer;
    const { wiring } = framebuffer;
    const point = { colour: wiring.readBuffer, depth: GL.DEPTH_ATTACHMENT, stencil: GL.STENCIL_ATTACHMENT }[aspect];
    const sources = frames.surfacesAt(framebuffer, point);
    return {
      sources,
      again: sources.length ? (replay, work) => replay.through(GL.READ_FRAMEBUFFER, wiring, work) : null,
    };
  }
  const readAllocations = (): ReturnType<typeof allocationsOf> => allocationsOf(mirror.bindings.readFramebuffer);

  return {
    ...before(mirror, ['blitFramebuffer'], (given, method) => {
      const args = asIntegers(given);
      const [x0, y0, x1, y1, toX0, toY0, toX1, toY1, mask] = args;
      const span = (a: number, b: number, c: number, d: number): Rect =>
        rectOf([Math.min(a, c), Math.min(b, d), Math.abs(c - a), Math.abs(d - b)]);
      for (const aspect of aspectsIn(mask)) {
        const { sources, again } = reading(aspect);
        const framebuffer = mirror.bindings.drawFramebuffer;
        // One aspect at a time, so that replaying it touches no other.
        const single = args.with(8, ASPECT_BITS[aspect]);
        const recording = (): Recording =>
          again &&
          recordOnTarget(mirror, readAllocations(), (replay) => again(replay, () => invoke(replay.gl, method, single)));
        const inBounds = sources.every((source) => covers(source, span(x0, y0, x1, y1)));
        if (framebuffer.isCanvas) frames.show(frames.read(sources));
        for (const target of frames.targets(framebuffer)[aspect]) {
          const wipes = inBounds && covers(span(toX0, toY0, toX1, toY1), target) && !scissorSpares(mirror, target);
          frames.write(target, wipes, sources, recording);
        }
      }
    }),
    ...before(mirror, ['copyTexImage2D', 'copyTexSubImage2D', 'copyTexSubImage3D'], (given, method) => {
      const args = asIntegers(given);
      const [target, level] = args;
      const texture = mirror.bindings.texture(target);
      if (!texture) return;
      const { sources, again } = reading('colour');
      const defines = method === 'copyTexImage2D';
      const [x, y, width, height] = args.slice(defines ? 3 : -4);
      const [toX, toY, z] = defines ? [0, 0, 0] : [args[2], args[3], texture.layered ? args[4] : 0];
      if (defines) {
        if (texture.immutable) return;
        const shape = { level, width, height, internalFormat: args[2], firstLayer: faceOf(target), layers: 1 };
        const encoding = encodingOf(args[2]);
        texture.encodings[level] = encoding;
        allocate(mirror, texture, shape, emptyLevel(texture, [target], shape, ...encoding));
      }
      const call = (replay: Replay): unknown => invoke(replay.gl, method, args);
      const recording = (): Recording =>
        again && {
          needs: readAllocations(),
          run: textureWrite(texture, (it) => again(it, () => call(it))).run,
        };
      const inBounds = sources.every((source) => covers(source, rectOf([x, y, width, height])));
      for (const surface of surfacesOf(texture, target, level, z)) {
        frames.write(
          surface,
          defines || (inBounds && covers(rectOf([toX, toY, width, height]), surface)),
          sources,
          recording,
        );
      }
    }),
    ...before(mirror, ['readPixels'], (args) => {
      const into: unknown = args[6];
      const missing = frames.read(reading('colour').sources);
      const buffer = mirror.bindings.buffer(GL.PIXEL_PACK_BUFFER);
      if (buffer) {
        buffer.behind = true;
        buffer.gpuWrites++;
      } else if (ArrayBuffer.isView(into)) {
        if (missing || mirror.inOutage) unfilled.add(into.buffer);
        else unfilled.delete(into.buffer);
      }
    }),
  };
}

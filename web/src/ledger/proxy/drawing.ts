// Draws and clears. Each is noted before it is made, since noting it may first upload pending content.
import { ASPECT_BITS, type Aspect, type Subresource } from '../state/image-resource.ts';
import type { Settings } from '../state/settings.ts';
import { drawTargetOf } from '../tracking/draws.ts';
import type { Recording } from '../tracking/gpu-writes.ts';
import { attachmentAllocationsOf } from '../tracking/records.ts';
import { asIntegers, GL, invoke, partOf } from '../webgl/gl.ts';
import { covers, rectOf } from '../webgl/rect.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

export const aspectsIn = (mask: number): Aspect[] =>
  (Object.keys(ASPECT_BITS) as Aspect[]).filter((aspect) => mask & ASPECT_BITS[aspect]);

/** Makes methods that call `note`, and then the context. */
export function notingFirst({
  context,
  frames,
}: Uses<'context' | 'frames'>): (names: string[], note: (args: number[], method: string) => void) => Methods {
  return (names, note) =>
    methodsFor(names, (method) => (...args: number[]): void => {
      frames.begin();
      note(args, method);
      invoke(context.gl, method, args);
    });
}

export function drawMethods({ context, frames, draws }: Uses<'context' | 'frames' | 'draws'>): Methods {
  const before = notingFirst({ context, frames });
  return {
    drawElements(mode: number, count: number, type: number, offset: number): void {
      if (draws.note(mode)) draws.record({ method: 'drawElements', args: [mode, count, type, offset] });
      context.gl.drawElements(mode, count, type, offset);
    },
    drawArrays(mode: number, first: number, count: number): void {
      if (draws.note(mode)) draws.record({ method: 'drawArrays', args: [mode, first, count] });
      context.gl.drawArrays(mode, first, count);
    },
    ...before(['drawArraysInstanced', 'drawElementsInstanced', 'drawRangeElements'], (args, method) =>
      draws.noteCall(method, args),
    ),
  };
}

export function scissorSpares(settings: Settings, target: Subresource): boolean {
  return settings.isEnabled(GL.SCISSOR_TEST) && !covers(rectOf(asIntegers(settings.argsOf('scissor'))), target);
}

function maskSpares(settings: Settings, aspect: Aspect): boolean {
  if (aspect === 'depth') return !settings.argsOf('depthMask')[0];
  if (aspect === 'colour') return settings.family('colorMask').some((args) => !args.slice(-4).every(Boolean));
  return settings.family('stencilMask').some((args) => ((args.at(-1) as number) & 0xff) !== 0xff);
}

export function clearMethods({
  context,
  state,
  frames,
  targets,
  gpuWrites,
}: Uses<'context' | 'state' | 'frames' | 'targets' | 'gpuWrites'>): Methods {
  const before = notingFirst({ context, frames });

  function noteClear(method: string, args: unknown[], clearsColour: boolean, named: () => Subresource[]): void {
    const { settings, bindings } = state;
    if (settings.isEnabled(GL.RASTERIZER_DISCARD)) return;
    const { isCanvas } = bindings.drawFramebuffer;
    if (isCanvas) gpuWrites.present(null);
    if (targets.discarded) return;
    // The canvas's depth and stencil have no subresources, so their clears are steps of its colour.
    const cleared = isCanvas ? targets.current().colour : named();
    const record = (): Recording => ({
      command: { kind: 'clear', call: { method, args }, target: drawTargetOf(state) },
      needs: attachmentAllocationsOf(bindings.drawFramebuffer),
    });
    for (const target of cleared) {
      const whole = !scissorSpares(settings, target) && !maskSpares(settings, target.aspect);
      gpuWrites.write(target, whole && (clearsColour || !isCanvas), [], record);
    }
  }

  const targetsOf = (aspects: Aspect[]): Subresource[] => aspects.flatMap((aspect) => targets.current()[aspect]);

  return {
    ...before(['clear'], (args, method) =>
      noteClear(method, args, (args[0] & GL.COLOR_BUFFER_BIT) !== 0, () => targetsOf(aspectsIn(args[0]))),
    ),
    ...before(['clearBufferfv', 'clearBufferiv', 'clearBufferuiv', 'clearBufferfi'], (args, method) => {
      const [buffer, index] = args;
      const framebuffer = state.bindings.drawFramebuffer;
      const aspects: Aspect[] =
        buffer === GL.DEPTH ? ['depth'] : buffer === GL.STENCIL ? ['stencil'] : ['depth', 'stencil'];
      const colour = targets.at(framebuffer, framebuffer.state.drawBuffers[index]);
      // The values may lie in a whole WebAssembly heap.
      const kept = method === 'clearBufferfi' ? args : [buffer, index, partOf(args[2], args[3], 4)];
      noteClear(method, kept, buffer === GL.COLOR, () => (buffer === GL.COLOR ? colour : targetsOf(aspects)));
    }),
    // Browsers may keep invalidated content, and some engines count on that, so these change no recipe.
    ...before(['invalidateFramebuffer', 'invalidateSubFramebuffer'], () => {}),
  };
}

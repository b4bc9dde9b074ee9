// The calls that copy pixels from the read framebuffer to another image.
import { ASPECT_BITS, type Aspect, type Subresource } from '../state/image-resource.ts';
import { faceOf } from '../state/texture.ts';
import { drawTargetOf } from '../tracking/draws.ts';
import type { Recording } from '../tracking/gpu-writes.ts';
import { attachmentAllocationsOf } from '../tracking/records.ts';
import { encodingOf } from '../webgl/formats.ts';
import { asIntegers, GL } from '../webgl/gl.ts';
import { covers, type Rect, rectOf } from '../webgl/rect.ts';
import { aspectsIn, notingFirst, scissorSpares } from './drawing.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

const between = ([x0, y0, x1, y1]: number[]): Rect =>
  rectOf([Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)]);

export function copyMethods({
  context,
  state,
  frames,
  targets,
  gpuWrites,
  storage,
}: Uses<'context' | 'state' | 'frames' | 'targets' | 'gpuWrites' | 'storage'>): Methods {
  const before = notingFirst({ context, frames });

  /** None for a canvas that is not preserved, and what is copied from that cannot be recorded. */
  function sourcesOf(aspect: Aspect): Subresource[] {
    const framebuffer = state.bindings.readFramebuffer;
    const points = { colour: framebuffer.state.readBuffer, depth: GL.DEPTH_ATTACHMENT, stencil: GL.STENCIL_ATTACHMENT };
    return targets.at(framebuffer, points[aspect]);
  }

  return {
    ...before(['blitFramebuffer'], (given, method) => {
      const args = asIntegers(given);
      const { drawFramebuffer, readFramebuffer } = state.bindings;
      for (const aspect of aspectsIn(args[8])) {
        const sources = sourcesOf(aspect);
        const record = (): Recording => {
          if (!sources.length) return null;
          // One aspect at a time, so that replaying it touches no other.
          const call = { method, args: args.with(8, ASPECT_BITS[aspect]) };
          return {
            command: { kind: 'blit', call, source: readFramebuffer.state, target: drawTargetOf(state) },
            needs: [drawFramebuffer, readFramebuffer].flatMap(attachmentAllocationsOf),
          };
        };
        const inBounds = sources.every((source) => covers(source, between(args)));
        if (drawFramebuffer.isCanvas) gpuWrites.present(gpuWrites.read(sources));
        for (const target of targets.current()[aspect]) {
          const whole = inBounds && covers(between(args.slice(4)), target) && !scissorSpares(state.settings, target);
          gpuWrites.write(target, whole, sources, record);
        }
      }
    }),
    ...before(['copyTexImage2D', 'copyTexSubImage2D', 'copyTexSubImage3D'], (given, method) => {
      const args = asIntegers(given);
      const [target, level] = args;
      const { readFramebuffer } = state.bindings;
      const texture = state.bindings.texture(target);
      if (!texture) return;
      const sources = sourcesOf('colour');
      const defines = method === 'copyTexImage2D';
      const [x, y, width, height] = args.slice(defines ? 3 : -4);
      const [toX, toY, z] = defines ? [0, 0, 0] : [args[2], args[3], texture.layered ? args[4] : 0];
      if (defines) {
        const shape = { level, width, height, internalFormat: args[2], firstLayer: faceOf(target), layers: 1 };
        texture.encodings[level] = encodingOf(args[2]);
        storage.allocateEmpty(texture, [target], shape, ...texture.encodings[level]);
      }
      const record = (): Recording => {
        if (!sources.length) return null;
        return {
          command: {
            kind: 'copyToTexture',
            call: { method, args },
            source: readFramebuffer.state,
            destination: texture,
          },
          needs: attachmentAllocationsOf(readFramebuffer),
        };
      };
      const inBounds = sources.every((source) => covers(source, rectOf([x, y, width, height])));
      for (const to of texture.subresourcesAt(target, level, z)) {
        gpuWrites.write(to, defines || (inBounds && covers(rectOf([toX, toY, width, height]), to)), sources, record);
      }
    }),
  };
}

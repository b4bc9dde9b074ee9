import { type Gl, NO_CONTEXT } from '../webgl/gl.ts';
import { bufferMethods } from './buffers.ts';
import { copyMethods } from './copying.ts';
import { clearMethods, drawMethods } from './drawing.ts';
import { extensionMethods } from './extensions.ts';
import type { Methods } from './forwarder.ts';
import { framebufferMethods } from './framebuffers.ts';
import { objectMethods } from './objects.ts';
import type { Parts } from './parts.ts';
import { programMethods } from './programs.ts';
import { queryMethods } from './queries.ts';
import { readMethods } from './reads.ts';
import { settingMethods } from './settings.ts';
import { shaderMethods } from './shaders.ts';
import { textureMethods } from './textures.ts';
import { feedbackMethods } from './transform-feedback.ts';
import { uniformMethods } from './uniforms.ts';
import { uploadMethods } from './uploads.ts';
import { validate } from './validation.ts';
import { vertexMethods } from './vertex-arrays.ts';
import { restrictToWebGL1 } from './webgl1.ts';

const GROUPS = [
  objectMethods,
  settingMethods,
  bufferMethods,
  vertexMethods,
  feedbackMethods,
  shaderMethods,
  programMethods,
  uniformMethods,
  textureMethods,
  uploadMethods,
  framebufferMethods,
  drawMethods,
  clearMethods,
  copyMethods,
  readMethods,
  queryMethods,
];

/** The context that the engine holds. It passes for a real one, and has the same members as this browser's. */
export function createContextProxy(parts: Parts): Gl {
  const { context, state, lostContent, forward } = parts;
  const { canvas } = context;
  const native = (context.webgl1 ? WebGLRenderingContext : WebGL2RenderingContext).prototype;
  const methods: Methods = Object.assign({}, ...GROUPS.map((group) => group(parts)));
  validate(methods, parts);
  Object.assign(methods, extensionMethods(parts, methods));
  if (context.webgl1) restrictToWebGL1(methods, parts);
  const members: PropertyDescriptorMap = {};

  const unrecordable =
    (method: string) =>
    (...args: unknown[]): unknown => {
      lostContent.reportUnrecordable(`${method} is not covered`);
      return forward(method, args);
    };

  /** The last value stands in while there is no context; a size is the canvas's own. */
  function accessor(name: keyof Gl, writable: boolean): PropertyDescriptor {
    const side = ({ drawingBufferWidth: 'width', drawingBufferHeight: 'height' } as const)[name as string];
    let last = context.gl[name];
    return {
      get(): unknown {
        if (name === 'canvas') return canvas;
        if (context.inOutage || context.gl === NO_CONTEXT) return side ? canvas[side] : last;
        last = context.gl[name];
        return last;
      },
      set: writable
        ? (value: never): void => {
            if (context.gl !== NO_CONTEXT) Object.assign(context.gl, { [name]: value });
            last = value;
            state.colourSpaces = { ...state.colourSpaces, [name]: value };
          }
        : undefined,
    };
  }

  for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(native))) {
    const common = { enumerable: true, configurable: true };
    if (get) members[name] = { ...common, ...accessor(name as keyof Gl, Boolean(set)) };
    else if (typeof value === 'function' && name !== 'constructor') {
      members[name] = { ...common, writable: true, value: methods[name] ?? unrecordable(name) };
    }
  }
  // On a prototype, V8 keeps this many members in its fast form.
  return Object.create(Object.create(native, members));
}

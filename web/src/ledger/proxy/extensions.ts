import type { Extension } from '../replay/capabilities.ts';
import type { ImageResource } from '../state/image-resource.ts';
import type { Handle } from '../state/resource.ts';
import { EXTENSION_DEFAULTS } from '../state/settings.ts';
import type { Texture } from '../state/texture.ts';
import { type Gl, invoke, NO_CONTEXT } from '../webgl/gl.ts';
import { PROMOTED } from '../webgl/webgl1.ts';
import type { Methods } from './forwarder.ts';
import { noteAttachment } from './framebuffers.ts';
import type { Uses } from './parts.ts';

const LOSE_CONTEXT = 'WEBGL_lose_context';
const DRAWS = /^(multiDraw|draw(Arrays|Elements))/;
const PER_DRAW_BUFFER = /iOES$/;
/** They ask or measure, and change nothing that a picture depends on. */
const HARMLESS = /^(get|\w*[qQ]uery|(lose|restore)Context)/;

/** `core` are the proxy's other methods. */
export function extensionMethods(
  {
    context,
    state,
    capabilities,
    queryContext,
    draws,
    lostContent,
    validator,
    forward,
  }: Uses<'context' | 'state' | 'capabilities' | 'queryContext' | 'draws' | 'lostContent' | 'validator' | 'forward'>,
  core: Methods,
): Methods {
  const { extensions, supported } = capabilities;
  /** Kept from when the context was alive: a lost one gives no extensions, yet can be told to come back. */
  const loseExtensions = new WeakMap<Gl, object>();

  /** Records a call of an extension's method. */
  function note(extension: string, method: string, args: number[]): void {
    const call = { method, args, extension };
    const accepted = (kind = String(args)): boolean =>
      validator.known(call, kind) ?? validator.ask(call, kind, { quietly: true });
    if (DRAWS.test(method)) {
      draws.noteCall(method, args, extension);
    } else if (PER_DRAW_BUFFER.test(method)) {
      // The draw buffer is the last argument of `enableiOES` and `disableiOES`, and the first of the rest.
      const key = /^(en|dis)able/.test(method) ? `enablei ${args}` : `${method} ${args[0]}`;
      if (accepted()) state.settings.set(key, call);
    } else if (method in EXTENSION_DEFAULTS || method === 'polygonOffsetClampEXT') {
      if (!(method in EXTENSION_DEFAULTS) || accepted()) state.settings.set(method, call);
    } else if (method === 'framebufferTextureMultiviewOVR') {
      const [target, point, handle, level, layer, views] = args;
      if (
        accepted(String([target, point, level, layer, views, state.objects.usable(handle as Handle<Texture>)?.target]))
      )
        noteAttachment(state, target, point, handle as Handle<ImageResource> | null, { level, layer, views });
    } else {
      lostContent.reportUnrecordable(`${extension}.${method} is not covered`);
    }
  }

  function realExtension(name: string): object {
    const { gl } = context;
    const real = gl.getExtension(name);
    if (name !== LOSE_CONTEXT) return real ?? NO_CONTEXT;
    if (real) loseExtensions.set(gl, real);
    return loseExtensions.get(gl) ?? NO_CONTEXT;
  }

  /** One object for all contexts, with the real one's constants, and methods that reach the present context. */
  function wrap(name: string, real: object): Extension {
    const prototype = Object.getPrototypeOf(real);
    const extension = { handle: Object.create(prototype), constants: new Set(Object.values(prototype)), called: false };
    const use = (): void => {
      extension.called = true;
      if (capabilities.poorer) lostContent.report(capabilities.missingCalls());
    };
    for (const method of Object.keys(prototype).filter((key) => typeof prototype[key] === 'function')) {
      const promoted = core[PROMOTED[name]?.[method]];
      const harmless = HARMLESS.test(method);
      extension.handle[method] = (...args: never[]): unknown => {
        if (!harmless) use();
        if (promoted) return promoted(...args);
        if (!harmless) note(name, method, args);
        return forward(method, args, realExtension(name)) ?? (method.startsWith('get') ? null : undefined);
      };
    }
    return extension;
  }

  return {
    getExtension(...args: [string]): object | null {
      const asked = String(args[0]);
      const name = supported?.find((one) => one.toLowerCase() === asked.toLowerCase()) ?? asked;
      const known = extensions.get(name);
      const outage = context.inOutage;
      if (outage && (known || !supported?.includes(name))) return known?.handle ?? null;
      const real = invoke((outage && queryContext.open()) || context.gl, 'getExtension', args) as object | null;
      if (!real) return context.adopted ? (known?.handle ?? null) : null;
      if (!outage) realExtension(name);
      const extension = known ?? wrap(name, real);
      extensions.set(name, extension);
      return extension.handle;
    },
  };
}

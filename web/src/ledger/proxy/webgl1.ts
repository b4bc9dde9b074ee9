// The proxy's methods read their arguments as WebGL 2 does. This keeps from them what WebGL 1 ignores or refuses.
import { WEBGL2_PIXEL_STORE } from '../state/pixel-store.ts';
import { SRGB_ALPHA_EXT } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import { RENDER_MIPMAP } from '../webgl/webgl1.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

type Method = (...args: number[]) => unknown;

/** How many arguments these methods take. WebGL 2 reads further ones as an offset and a length. */
const ARITIES: [RegExp, number][] = [
  [/^uniform\d[fi]v$/, 2],
  [/^(uniformMatrix\dfv|buffer(Sub)?Data)$/, 3],
  [/^(compressedTexImage2D|readPixels)$/, 7],
  [/^compressedTexSubImage2D$/, 8],
  [/^tex(Sub)?Image2D$/, 9],
];
const WITHOUT_MIPMAPS: readonly number[] = [GL.SRGB, SRGB_ALPHA_EXT, GL.DEPTH_COMPONENT, GL.DEPTH_STENCIL];

export function restrictToWebGL1(
  methods: Methods,
  { context, state, capabilities, forward }: Uses<'context' | 'state' | 'capabilities' | 'forward'>,
): void {
  const all = methods as Record<string, Method>;

  /** A call that is not `valid` goes to the context for its error, and is not recorded. */
  function only(names: string[], valid: (first: number, second: number) => boolean): void {
    for (const name of names) {
      const method = all[name];
      all[name] = (...args): unknown => (valid(args[0], args[1]) ? method(...args) : void forward(name, args));
    }
  }

  for (const name in methods) {
    const count = ARITIES.find(([names]) => names.test(name))?.[1];
    if (!count) continue;
    const method = all[name];
    all[name] = (...args): unknown => (args.length > count ? method(...args.slice(0, count)) : method(...args));
  }

  // A read-back may have switched the extension on, and then the context would not refuse.
  const { framebufferTexture2D } = all;
  all.framebufferTexture2D = (...args): void => {
    if (args[4] | 0 && !capabilities.extensions.has(RENDER_MIPMAP)) context.errors.add(GL.INVALID_VALUE);
    else framebufferTexture2D(...args);
  };

  only(['bindBuffer'], (target) => +target === GL.ARRAY_BUFFER || +target === GL.ELEMENT_ARRAY_BUFFER);
  only(['bindTexture'], (target) => +target === GL.TEXTURE_2D || +target === GL.TEXTURE_CUBE_MAP);
  only(['bindFramebuffer', 'framebufferRenderbuffer', 'framebufferTexture2D'], (target) => +target === GL.FRAMEBUFFER);
  only(['pixelStorei'], (name) => !(name in WEBGL2_PIXEL_STORE));
  only(['uniformMatrix2fv', 'uniformMatrix3fv', 'uniformMatrix4fv'], (_, transpose) => !transpose);
  only(['generateMipmap'], (target) => {
    const base = state.bindings.texture(target)?.levels[0]?.[0];
    if (!base) return true;
    return !(
      base.width & (base.width - 1) ||
      base.height & (base.height - 1) ||
      WITHOUT_MIPMAPS.includes(base.internalFormat)
    );
  });
}

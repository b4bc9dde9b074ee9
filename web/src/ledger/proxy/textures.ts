import { type Handle, realOf } from '../state/resource.ts';
import { isCubeFace, type Sampler, type Texture } from '../state/texture.ts';
import { GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function textureMethods({
  context,
  state,
  frames,
  pending,
  validator,
  noted,
}: Uses<'context' | 'state' | 'frames' | 'pending' | 'validator' | 'noted'>): Methods {
  function set(owner: Texture | Sampler | null | undefined, form: 'i' | 'f', name: number, value: number): void {
    const last = owner?.parameters[name];
    if (!owner || (last?.value === value && last.form === form)) return;
    owner.parameters = { ...owner.parameters, [name]: { value, form } };
    // The range of levels decides which of them can be attached.
    if (name === GL.TEXTURE_BASE_LEVEL || name === GL.TEXTURE_MAX_LEVEL) state.allocations++;
  }

  const samplerMethods = (['i', 'f'] as const).map((form) =>
    noted(`samplerParameter${form}`, (handle: Handle<Sampler>, name: number, value: number) =>
      set(state.objects.usable(handle), form, name, value),
    ),
  );
  return Object.assign(
    {
      texParameteri(target: number, name: number, value: number): void {
        context.gl.texParameteri(target, name, value);
        set(state.bindings.texture(target), 'i', name, value);
      },
      texParameterf(target: number, name: number, value: number): void {
        context.gl.texParameterf(target, name, value);
        set(state.bindings.texture(target), 'f', name, value);
      },
      activeTexture(unit: number): void {
        context.gl.activeTexture(unit);
        const index = (unit - GL.TEXTURE0) >>> 0;
        if (unit && index < validator.limit(GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS)) state.bindings.activeUnit = index;
      },
      bindTexture(target: number, handle: Handle<Texture> | null): void {
        context.gl.bindTexture(target, realOf(handle));
        const { bindings } = state;
        const texture = state.objects.usable(handle);
        const slot = bindings.textureSlot(target);
        if (texture === undefined || slot < 0 || isCubeFace(target) || (texture?.bound && texture.target !== target))
          return;
        bindings.textures[slot] = texture;
        if (!texture) return;
        texture.bound = true;
        texture.target = target;
        texture.boundFrame = frames.frame;
        if (texture.pending) pending.flush(texture);
      },
    },
    noted('bindSampler', (unit: number, handle: Handle<Sampler> | null) => {
      const sampler = state.objects.usable(handle);
      if (sampler !== undefined) state.bindings.samplers[unit >>> 0] = sampler;
    }),
    ...samplerMethods,
  );
}

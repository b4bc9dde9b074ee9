// Apps free an array or an image once the GPU has it. A second renderer would then upload nothing, and say nothing.
import type { BufferAttribute, CompressedTexture, Texture } from 'three';
import { beforeCall, type NodeRenderer } from './node-renderer.ts';

type Image = { data?: ArrayLike<number> | null; width?: number; image?: Image } | null | undefined;

/** Outlives a build, since the next may take its models from the app's cache. */
const uploaded = new WeakSet<object>();

/** Reports each attribute or texture that this back end uploads empty, and an earlier one did not. */
export function watchReleasedData({ backend }: NodeRenderer, onReleased: (detail: string) => void): void {
  const check = (resource: { name: string }, kind: string, hasData: boolean): void => {
    if (hasData) uploaded.add(resource);
    else if (uploaded.has(resource)) onReleased(`the data of ${label(kind, resource)} was released after its upload`);
  };
  for (const name of ['createAttribute', 'createIndexAttribute', 'createStorageAttribute']) {
    beforeCall(backend, name, (it: BufferAttribute) => check(it, 'geometry', it.array?.length > 0 || it.count === 0));
  }
  beforeCall(backend, 'createTexture', (texture: Texture) => {
    const { isCompressedTexture, mipmaps, image } = texture as CompressedTexture;
    const images = isCompressedTexture || mipmaps.length > 0 ? mipmaps : [image].flat();
    if (!texture.isRenderTargetTexture) check(texture, 'texture', images.length > 0 && images.every(hasPixels));
  });
}

export function label(kind: string, { name }: { name: string }): string {
  return name ? `${kind} "${name}"` : `a ${kind}`;
}

/** A closed bitmap has no width. */
function hasPixels(given: Image): boolean {
  const image = given?.image ?? given;
  return Boolean(image && ('data' in image ? image.data?.length : image.width));
}

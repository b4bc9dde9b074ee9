// What a scene holds: counted for the report, and freed when a build is discarded.
import type { BufferGeometry, Material, Mesh, Object3D, Scene, SkinnedMesh, Texture, WebGLRenderer } from 'three';
import type { Content, Resources } from '../../generated/wire.ts';
import type { Built, Controls } from './types.ts';

interface Contents {
  objects: number;
  geometries: Set<BufferGeometry>;
  materials: Set<Material>;
  textures: Set<Texture>;
}

export function isDrawable(object: Object3D): object is Mesh {
  return 'geometry' in object && 'material' in object;
}

export function countResources(scene: Object3D, targets: number, bytes: number): Resources {
  const { objects, materials, textures } = collect(scene);
  const images = [...textures].filter((texture) => !texture.isRenderTargetTexture);
  return { objects, materials: materials.size, textures: images.length, targets, bytes };
}

/** What is hidden may be an earlier product, which a new page never loads. A texture counts once its image has come. */
export function measureContent(scene: Object3D): Content {
  const { objects, geometries, textures } = collect(scene, 'traverseVisible');
  addSurroundings(textures, scene);
  let vertices = 0;
  for (const { attributes } of geometries) vertices += attributes.position?.count ?? 0;
  return {
    objects,
    textures: [...textures].filter(({ image }) => image).length,
    vertices: Math.round(vertices),
  };
}

/** Frees each thing once, however many objects share it. */
export function free(built: Built): void {
  const { geometries, materials, textures } = collect(built.scene);
  addSurroundings(textures, built.scene);
  const owned = new Set<{ dispose?(): void }>([...geometries, ...materials, ...textures]);
  built.scene.traverse((object) => {
    // Helpers also have `dispose`, but it only frees the geometry and material that are listed already.
    if ('isLight' in object || 'isInstancedMesh' in object) owned.add(object as { dispose?(): void });
    const { skeleton } = object as Partial<SkinnedMesh>;
    if (skeleton) owned.add(skeleton);
  });
  if (built.controls) owned.add(built.controls as Controls);
  for (const thing of owned.add(built)) {
    try {
      thing.dispose?.();
    } catch (error) {
      reportError(error);
    }
  }
}

/**
 * Counts the targets that the app's own passes draw to, until the returned function is called for the number.
 * Those that three.js sets for itself inside `render`, such as shadow maps, are left out.
 */
export function countTargets(renderer: WebGLRenderer): () => number {
  const { render, setRenderTarget } = renderer;
  const targets = new Set<unknown>();
  let depth = 0;
  const counting = {
    render(...args: Parameters<typeof render>): void {
      depth++;
      try {
        render.apply(renderer, args);
      } finally {
        depth--;
      }
    },
    setRenderTarget(...args: Parameters<typeof setRenderTarget>): void {
      if (depth === 0 && args[0]) targets.add(args[0]);
      setRenderTarget.apply(renderer, args);
    },
  };
  Object.assign(renderer, counting);
  return () => {
    // The app may have put a wrapper of its own over ours meanwhile.
    if (renderer.render === counting.render) renderer.render = render;
    if (renderer.setRenderTarget === counting.setRenderTarget) renderer.setRenderTarget = setRenderTarget;
    depth = Number.POSITIVE_INFINITY;
    return targets.size;
  };
}

function collect(scene: Object3D, walk: 'traverse' | 'traverseVisible' = 'traverse'): Contents {
  const contents: Contents = { objects: 0, geometries: new Set(), materials: new Set(), textures: new Set() };
  scene[walk]((object) => {
    if (!isDrawable(object)) return;
    contents.objects++;
    contents.geometries.add(object.geometry);
    for (const material of [object.material].flat()) contents.materials.add(material);
  });
  for (const material of contents.materials) {
    const { uniforms = {} } = material as { uniforms?: Record<string, { value: unknown }> };
    for (const value of Object.values(material)) addTextures(contents.textures, value);
    for (const uniform of Object.values(uniforms)) addTextures(contents.textures, uniform?.value);
  }
  return contents;
}

function addSurroundings(textures: Set<Texture>, scene: Object3D): void {
  const { background, environment } = scene as Partial<Scene>;
  addTextures(textures, [background, environment]);
}

function addTextures(textures: Set<Texture>, value: unknown): void {
  for (const item of [value].flat() as (Texture | null | undefined)[]) if (item?.isTexture) textures.add(item);
}

import {
  type Camera,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PlaneGeometry,
  type Scene,
  type Texture,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from 'three';

/** The camera shows the square from -1 to 1. */
export interface Setup {
  renderer: WebGLRenderer;
  scene: Scene;
  camera: Camera;
  size: number;
}

export type Update = (frame: number) => void;

/** One kind of page that keeps changing. Its shapes are small, to spare a software renderer. */
export interface Workload {
  usual: number;
  /** What the size counts. */
  unit: string;
  /** Fills the scene, and gives what the page does before it draws each frame. */
  start(setup: Setup): Update | Promise<Update>;
}

/** From -1 to 1, in the same sequence on every page. */
export function random(): number {
  return MathUtils.seededRandom() * 2 - 1;
}

/** Shows a texture in one cell of a square grid of `cells`. */
export function panel(map: Texture | null, cell = 0, cells = 1): Mesh<PlaneGeometry, MeshBasicMaterial> {
  const side = Math.ceil(Math.sqrt(cells));
  const mesh = new Mesh(new PlaneGeometry(2 / side, 2 / side), new MeshBasicMaterial({ map }));
  mesh.position.set((2 * (cell % side) + 1) / side - 1, (2 * Math.floor(cell / side) + 1) / side - 1, 0);
  return mesh;
}

/** Draws over what the target holds. */
export function drawInto({ renderer, camera }: Setup, target: WebGLRenderTarget, object: Object3D): void {
  renderer.autoClear = false;
  renderer.setRenderTarget(target);
  renderer.render(object, camera);
  renderer.setRenderTarget(null);
  renderer.autoClear = true;
}

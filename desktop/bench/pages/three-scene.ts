// The three.js app that every three.js contestant runs.
import {
  AmbientLight,
  Color,
  type DataTexture,
  DirectionalLight,
  type Mesh,
  type Object3D,
  PerspectiveCamera,
  PMREMGenerator,
  Scene,
  Texture,
  Vector3,
  WebGLRenderer,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { addCanvas, frameDrawn, setControls } from './stopwatch.ts';

const UP = new Vector3(0, 1, 0);

export interface ThreeApp {
  scene: Scene;
  camera: PerspectiveCamera;
  /** Bakes the environment map, if the job has one. */
  bake(renderer: WebGLRenderer): void;
  turn(): void;
}

export function createRenderer(canvas: HTMLCanvasElement): WebGLRenderer {
  return new WebGLRenderer({ canvas, antialias: true });
}

export function contextOf(renderer: WebGLRenderer): WebGL2RenderingContext {
  return renderer.getContext() as WebGL2RenderingContext;
}

export async function loadApp(
  renderer: WebGLRenderer,
  loadModel = (loader: GLTFLoader): Promise<{ scene: Object3D }> => loader.loadAsync(job.model),
): Promise<ThreeApp> {
  const [model, panorama] = await Promise.all([
    loadModel(new GLTFLoader()),
    job.hdr ? new HDRLoader().loadAsync(job.hdr) : null,
  ]);
  const scene = new Scene().add(model.scene);
  if (job.preload) scene.traverse((object) => preload(renderer, object));
  scene.background = new Color(0x8899aa);
  if (!panorama) {
    const sun = new DirectionalLight(0xffffff, 2);
    sun.position.set(1, 2, 1.5);
    scene.add(sun, new AmbientLight(0xffffff, 1));
  }

  const { position, fov, near, far } = job.camera;
  const target = new Vector3(...job.camera.target);
  const camera = new PerspectiveCamera(fov, job.width / job.height, near, far);
  camera.position.set(...position);
  camera.lookAt(target);

  const app: ThreeApp = {
    scene,
    camera,
    bake: (current) => panorama && bakeEnvironment(current, scene, panorama),
    turn() {
      camera.position.sub(target).applyAxisAngle(UP, 0.001).add(target);
      camera.lookAt(target);
    },
  };
  app.bake(renderer);
  return app;
}

function preload(renderer: WebGLRenderer, object: Object3D): void {
  const parts: unknown[] = Object.values((object as Mesh).material ?? {});
  for (const part of parts) if (part instanceof Texture) renderer.initTexture(part);
}

function bakeEnvironment(renderer: WebGLRenderer, scene: Scene, panorama: DataTexture): void {
  const generator = new PMREMGenerator(renderer);
  scene.environment = generator.fromEquirectangular(panorama).texture;
  generator.dispose();
}

/** The app with its own canvas and renderer, drawing on demand. Call `draw` for the first frame. */
export async function ownApp(): Promise<ThreeApp & { renderer: WebGLRenderer; draw(): void }> {
  const renderer = createRenderer(addCanvas());
  const app = await loadApp(renderer);
  const draw = (): void => {
    own.renderer.render(app.scene, app.camera);
    frameDrawn(contextOf(own.renderer));
  };
  const own = { ...app, renderer, draw };
  setControls({
    redraw: draw,
    step() {
      app.turn();
      requestAnimationFrame(draw);
    },
  });
  return own;
}

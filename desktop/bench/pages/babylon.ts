// Babylon.js restores its own resources. The handler filters the environment again, which only the GPU held.
import '@babylonjs/loaders/glTF/2.0/index.js';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { HDRFiltering } from '@babylonjs/core/Materials/Textures/Filtering/hdrFiltering.js';
import { HDRCubeTexture } from '@babylonjs/core/Materials/Textures/hdrCubeTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { GetEnvironmentBRDFTexture } from '@babylonjs/core/Misc/brdfTextureTools.js';
import { Scene } from '@babylonjs/core/scene.js';
import { addCanvas, frameDrawn, setControls } from './stopwatch.ts';

/** As three.js's and PlayCanvas's are here. Babylon's default of 4096 samples is meant for offline use. */
const FILTER_SAMPLES = 256;
const CUBE_SIZE = 128;

const canvas = addCanvas();
const engine = new Engine(canvas, true);
// Its loading screen would cover the picture that is being compared.
engine.loadingScreen = { displayLoadingUI() {}, hideLoadingUI() {}, loadingUIBackgroundColor: '', loadingUIText: '' };
const gl = canvas.getContext('webgl2') as WebGL2RenderingContext;
const scene = new Scene(engine);
scene.useRightHandedSystem = true;

const { position, target, fov, near, far } = job.camera;
const camera = new FreeCamera('camera', Vector3.FromArray(position), scene);
camera.setTarget(Vector3.FromArray(target));
Object.assign(camera, { fov: (fov * Math.PI) / 180, minZ: near, maxZ: far });

if (!job.hdr) {
  new DirectionalLight('sun', new Vector3(-1, -2, -1.5), scene).intensity = 2;
  new HemisphericLight('sky', Vector3.Up(), scene).intensity = 0.4;
}

async function bake(): Promise<void> {
  const { hdr } = job;
  if (!hdr) return;
  scene.environmentTexture?.dispose();
  const cube = await new Promise<HDRCubeTexture>((resolve) => {
    const loading: HDRCubeTexture = new HDRCubeTexture(hdr, scene, CUBE_SIZE, false, true, false, false, () =>
      resolve(loading),
    );
  });
  await new HDRFiltering(engine, { quality: FILTER_SAMPLES }).prefilter(cube);
  scene.environmentTexture = cube;
}

/** Waits for the whole scene, so that no time goes on frames that lack some of it. */
function redraw(): void {
  if (!scene.isReady()) {
    setTimeout(redraw, 4);
    return;
  }
  engine.beginFrame();
  scene.render();
  engine.endFrame();
  frameDrawn(gl);
}

/** Babylon's own restore leaves this look-up table empty, and with it every reflection at a grazing angle. */
function renewBrdfTable(): void {
  scene.environmentBRDFTexture.dispose();
  Object.assign(scene, { environmentBRDFTexture: null });
  for (const material of scene.materials)
    Object.assign(material, { environmentBRDFTexture: GetEnvironmentBRDFTexture(scene) });
}

engine.onContextRestoredObservable.add(() => {
  if (job.hdr) renewBrdfTable();
  void bake().then(redraw);
});
setControls({ redraw });
await Promise.all([AppendSceneAsync(job.model, scene, { pluginOptions: { gltf: { animationStartMode: 0 } } }), bake()]);
redraw();

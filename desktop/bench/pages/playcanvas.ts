// PlayCanvas restores its own resources. The handler bakes the environment atlas again, which only the GPU held.
import {
  Application,
  type Asset,
  Color,
  type ContainerResource,
  Entity,
  EnvLighting,
  type Texture,
  Vec3,
} from 'playcanvas';
import { addCanvas, frameDrawn, setControls } from './stopwatch.ts';

const canvas = addCanvas();
const app = new Application(canvas, { graphicsDeviceOptions: { antialias: true } });
const gl = canvas.getContext('webgl2') as WebGL2RenderingContext;

function load(url: string, type: 'container' | 'texture'): Promise<Asset> {
  return new Promise((resolve, reject) => {
    app.assets.loadFromUrl(url, type, (error, asset) => (asset ? resolve(asset) : reject(new Error(`${error}`))));
  });
}

const [model, panorama] = await Promise.all([load(job.model, 'container'), job.hdr ? load(job.hdr, 'texture') : null]);
app.root.addChild((model.resource as ContainerResource).instantiateRenderEntity());

const { position, target, fov, near, far } = job.camera;
const camera = new Entity();
camera.addComponent('camera', { fov, nearClip: near, farClip: far, clearColor: new Color(0.53, 0.6, 0.67) });
camera.setPosition(new Vec3(position));
camera.lookAt(new Vec3(target));
app.root.addChild(camera);

if (!panorama) {
  const sun = new Entity();
  sun.addComponent('light', { type: 'directional', intensity: 0.7 });
  sun.setEulerAngles(42, 34, 0);
  app.root.addChild(sun);
  app.scene.ambientLight = new Color(0.6, 0.6, 0.6);
}

function bake(): void {
  if (!panorama) return;
  const source = EnvLighting.generateLightingSource(panorama.resource as Texture);
  app.scene.envAtlas = EnvLighting.generateAtlas(source, {
    target: app.scene.envAtlas ?? undefined,
    numReflectionSamples: 256,
    numAmbientSamples: 256,
  });
  source.destroy();
}

function redraw(): void {
  app.renderNextFrame = true;
}

app.graphicsDevice.on('devicerestored', () => {
  bake();
  redraw();
});
let drew = false;
app.on('frameend', () => {
  if (drew) frameDrawn(gl);
  drew = false;
});
app.on('postrender', () => {
  drew = true;
});
const skybox = app.scene.layers.getLayerByName('Skybox');
if (skybox) skybox.enabled = false;
app.autoRender = false;
setControls({ redraw });
bake();
redraw();
app.start();

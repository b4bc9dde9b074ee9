// A textured model on t3d, drawn in a loop. Its shadow map is drawn once, so only the GPU holds it.
import * as t3d from 't3d';
import { checkerboard } from '../checkerboard.js';

const canvas = Object.assign(document.createElement('canvas'), { width: 400, height: 300 });
document.getElementById('view').append(canvas);
const renderer = new t3d.WebGLRenderer(canvas.getContext('webgl2', { alpha: false }));
renderer.setClearColor(0.1, 0.15, 0.3, 1);
const screen = new t3d.RenderTargetBack(canvas);

const knot = new t3d.Mesh(new t3d.TorusKnotGeometry(0.8, 0.3), new t3d.PBRMaterial());
knot.material.diffuseMap = Object.assign(new t3d.Texture2D(), { image: checkerboard() });
const floor = new t3d.Mesh(new t3d.PlaneGeometry(6, 6), new t3d.LambertMaterial());
floor.position.y = -1.5;
const sun = new t3d.DirectionalLight(0xffffff, 0.7);
sun.position.set(2, 6, 1);
sun.shadow.windowSize = 8;
knot.castShadow = floor.receiveShadow = sun.castShadow = true;
const camera = new t3d.Camera();
camera.position.set(0, 2, 5);
camera.setPerspective(0.9, 4 / 3, 0.1, 50);
for (const it of [sun, camera]) it.lookAt(new t3d.Vector3(), new t3d.Vector3(0, 1, 0));
const scene = new t3d.Scene();
for (const it of [knot, floor, sun, camera, new t3d.AmbientLight(0xffffff, 0.3)]) scene.add(it);

const shadows = Object.assign(new t3d.ShadowMapPass(), { autoUpdate: false, needsUpdate: true });
(function frame() {
  requestAnimationFrame(frame);
  scene.updateMatrix();
  scene.updateRenderStates(camera);
  scene.updateRenderQueue(camera);
  shadows.render(renderer, scene);
  renderer.setRenderTarget(screen);
  renderer.clear(true, true, false);
  renderer.renderScene(scene, camera);
})();

window.change = () => {
  knot.euler.y = 1;
  shadows.needsUpdate = true;
};

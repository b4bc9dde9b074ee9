// The best that a careful three.js app would write. It does not wait for the browser to restore its canvas: it makes
// a new renderer on a new one at the lost event, keeps the scene, and bakes again what only the GPU held.
import { addCanvas } from './stopwatch.ts';
import { createRenderer, ownApp } from './three-scene.ts';

const RETRY_MS = 4;
const app = await ownApp();

function renew(): void {
  try {
    app.renderer = createRenderer(addCanvas());
  } catch {
    // The new GPU process is not up yet.
    setTimeout(renew, RETRY_MS);
    return;
  }
  app.bake(app.renderer);
  // Every program starts to link before the first is waited for.
  app.renderer.compile(app.scene, app.camera);
  start();
}

function start(): void {
  const { renderer } = app;
  renderer.domElement.addEventListener('webglcontextlost', () => {
    renew();
    renderer.dispose();
  });
  app.draw();
}

start();

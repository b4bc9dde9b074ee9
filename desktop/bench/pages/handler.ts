// three.js with its usual handler: it waits for the same canvas, and bakes again what only the GPU held.
import { ownApp } from './three-scene.ts';

const { renderer, bake, draw } = await ownApp();
renderer.domElement.addEventListener('webglcontextrestored', () => {
  bake(renderer);
  draw();
});
draw();

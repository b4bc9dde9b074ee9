import 'scenerevive/guard';
import { attach } from 'scenerevive/three';
import { enter, frameDrawn } from './stopwatch.ts';
import { contextOf, ownApp } from './three-scene.ts';

const { renderer, scene, camera, turn } = await ownApp();
const draw = (): void => renderer.render(scene, camera);
const view = attach(renderer, {
  scene,
  camera,
  invalidate: () => requestAnimationFrame(draw),
  budgetBytes: job.budgetBytes,
});
view.on('state', (state) => state === 'READY' && frameDrawn(contextOf(renderer)));
enter({
  step() {
    turn();
    requestAnimationFrame(draw);
  },
});
draw();

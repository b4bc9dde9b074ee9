import 'scenerevive/guard';
import { attach } from 'scenerevive/three';
import { frameDrawn, setControls } from './stopwatch.ts';
import { contextOf, ownApp } from './three-scene.ts';

const { renderer, scene, camera, turn } = await ownApp();
const draw = (): void => renderer.render(scene, camera);
const view = attach(renderer, { scene, camera, invalidate: () => requestAnimationFrame(draw) });
view.on('state', (state) => state === 'READY' && frameDrawn(contextOf(renderer)));
setControls({
  step() {
    turn();
    requestAnimationFrame(draw);
  },
});
draw();

// A three.js page with no recovery code, under the script that `watch` injects.
import 'scenerevive/watch';
import { frameDrawn, onView, setControls } from './stopwatch.ts';
import { contextOf, ownApp } from './three-scene.ts';

const { renderer, scene, camera } = await ownApp();
const draw = (): void => renderer.render(scene, camera);
setControls({});
onView((view) => view.observe(({ state }) => state === 'READY' && frameDrawn(contextOf(renderer))));
// It stands for a page that draws every frame, but rests until the loss, as the other contestants do.
addEventListener('webglcontextlost', () => renderer.setAnimationLoop(draw), true);
void bench.outage.then(() => renderer.setAnimationLoop(null));
draw();

import { revive } from 'scenerevive/three';
import { container, frameDrawn, setControls } from './stopwatch.ts';
import { contextOf, createRenderer, loadApp } from './three-scene.ts';

const view = revive({
  container,
  frameloop: 'demand',
  createRenderer: ({ canvas }) => createRenderer(canvas),
  async build({ renderer, assets }) {
    const { scene, camera, turn } = await loadApp(renderer, (loader) => assets.gltf(loader, job.model));
    setControls({
      step() {
        turn();
        view.invalidate();
      },
    });
    return { scene, camera };
  },
});
// READY is judged as it stands: `revive` gets no second frame in which to put its picture right.
view.on('state', (state) => state === 'READY' && frameDrawn(contextOf(view.renderer)));

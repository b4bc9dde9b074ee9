// An animation on Galacean Effects, stopped at one frame.
import { Player } from '@galacean/effects';
import { checkerboard } from '../checkerboard.js';

const sprite = (id, x, delay, startColor) => ({
  id,
  name: id,
  type: '1',
  delay,
  duration: 10,
  endBehavior: 4,
  transform: { position: [x, 0, 0], rotation: [0, 0, 20], scale: [3, 3, 1] },
  content: { options: { startColor }, renderer: { renderMode: 1, texture: 0 } },
});
const player = new Player({ container: document.getElementById('view') });
await player.loadScene(
  {
    version: '2.1',
    type: 'ge',
    playerVersion: { web: '1.0.0', native: '1.0.0' },
    compositionId: '1',
    compositions: [
      {
        id: '1',
        name: 'banner',
        duration: 10,
        endBehavior: 4,
        camera: { fov: 60, near: 0.1, far: 40, position: [0, 0, 8], clipMode: 1 },
        items: [sprite('left', -2, 0, [1, 1, 1, 1]), sprite('right', 2, 2, [0.4, 1, 0.4, 1])],
      },
    ],
    images: [{ url: checkerboard().toDataURL() }],
    textures: [{ source: 0, flipY: true }],
    bins: [],
    shapes: [],
  },
  { autoplay: false },
);
player.gotoAndStop(1);

window.change = () => player.gotoAndStop(3);

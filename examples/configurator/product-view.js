// All that the shop has to do with SceneRevive.
import { revive } from 'scenerevive/three';
import { LoadingManager } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { loadPhoto } from './photos.js';
import { createScene } from './scene.js';

/** The share of the bar that the download takes. Parsing has the rest. */
const DOWNLOAD_SHARE = 0.8;

/** `onChoice` hears of each new choice, whether the shopper made it or it was put back after a death. */
export function showProduct(container, product, { onChoice, onProgress }) {
  let choice = { fabric: 'linen', wood: 'oak', photo: null, dimensions: false };
  let photo;
  let parts;

  /** `choice.photo` is the time at which the photo was chosen, which tells one from the next. */
  async function choose(change) {
    const hasNewPhoto = 'photo' in change && change.photo !== choice.photo;
    choice = { ...choice, ...change };
    if (hasNewPhoto) {
      const wanted = choice.photo;
      const loaded = wanted ? await loadPhoto(product.id) : undefined;
      if (choice.photo !== wanted) return;
      photo = loaded;
      if (!photo) choice.photo = null;
    }
    parts?.dress(choice, photo);
    view.invalidate();
    onChoice(choice);
  }

  const view = revive({
    container,
    frameloop: 'demand',
    sceneKey: product.id,
    state: { save: () => choice, load: choose },
    async build({ renderer, assets }) {
      const loader = new GLTFLoader(new LoadingManager(() => onProgress(1)));
      const model = await assets.gltf(loader, `/models/${product.id}.glb`, ({ loaded, total }) => {
        if (total) onProgress((loaded / total) * DOWNLOAD_SHARE);
      });
      parts = createScene(renderer, product, model.scene);
      parts.dress(choice, photo);
      onTap(renderer.domElement, (event) => {
        const part = parts.pick(event);
        view.select(part ? view.idOf(part) : null);
      });
      return parts;
    },
  });
  onChoice(choice);
  return { view, choose };
}

function onTap(element, listener) {
  let moved = 0;
  element.onpointerdown = () => {
    moved = 0;
  };
  element.onpointermove = ({ movementX, movementY }) => {
    moved += Math.hypot(movementX, movementY);
  };
  element.onclick = (event) => moved < 6 && listener(event);
}

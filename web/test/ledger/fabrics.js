// A board that has worn several fabrics, and shows one. Each fabric is a file of its own.
import 'scenerevive/guard';
import { attach, revive } from 'scenerevive/three';
import * as THREE from 'three';
import { bake, boards, rings } from './scenes.js';

/** What reaches the browser, counted below the ledger. */
const seen = { storages: 0, links: 0, mostDecoded: 0 };
const { texStorage2D, linkProgram } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.texStorage2D = function (...args) {
  seen.storages += args[3] === 64;
  texStorage2D.apply(this, args);
};
WebGL2RenderingContext.prototype.linkProgram = function (program) {
  seen.links++;
  linkProgram.call(this, program);
};

/** A file whose name is held arrives only after `release`. */
const held = new Map();
const { fetch } = globalThis;
globalThis.fetch = async (url, init) => {
  await held.get(url)?.promise;
  return fetch(url, init);
};

const trail = [];
Object.assign(globalThis, {
  seen,
  trail,
  builds: 0,
  hold: (url) => void held.set(url, Promise.withResolvers()),
  release: (url) => held.get(url).resolve(),
  [Symbol.for('scenerevive.inspector')]: { register: (it) => (globalThis.inspected = it), injected: () => true },
});

async function build({ renderer, assets }, { count = 3, shown = 1, closesImages }) {
  globalThis.builds++;
  const load = (url) => assets?.bytes(url) ?? fetch(url).then((response) => response.arrayBuffer());
  const fabrics = [];
  for (let at = 0; at < count; at++) {
    const bitmap = await createImageBitmap(new Blob([await load(`/${at}.png`)]));
    fabrics.push(Object.assign(new THREE.Texture(bitmap), { needsUpdate: true }));
  }
  for (const fabric of fabrics) renderer.initTexture(fabric);
  if (closesImages) for (const { image } of fabrics) image.close();
  const parts = boards(...fabrics.slice(0, shown));
  const [{ material }] = parts.scene.children;
  const wear = (map) => {
    material.map = map;
    globalThis.view.invalidate();
  };
  const finishes = [material, rings('.2, .9, .4'), new THREE.MeshNormalMaterial()];
  // The last is compiled ahead of its first use, as three.js advises.
  renderer.compile(boards(finishes[2]).scene, parts.camera);
  const finish = (at) => {
    parts.scene.children[0].material = finishes[at];
    globalThis.view.invalidate();
  };
  /** One pixel of a fabric, read in the task that asks for it. */
  const swatch = (map) => {
    const target = new THREE.WebGLRenderTarget(1, 1);
    const pixel = new Uint8Array(4);
    bake(renderer, target, new THREE.MeshBasicMaterial({ map }));
    renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
    target.dispose();
    return [...pixel];
  };
  Object.assign(globalThis, { fabrics, wear, finish, swatch });
  return parts;
}

export async function show({ mode = 'revive', budgetBytes, ...options }) {
  const container = document.querySelector('#view');
  if (mode === 'revive') {
    globalThis.view = revive({ container, budgetBytes, frameloop: 'demand', build: (it) => build(it, options) });
  } else {
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(320, 240);
    container.append(renderer.domElement);
    const { scene, camera } = await build({ renderer }, options);
    const invalidate = () => requestAnimationFrame(() => renderer.render(scene, camera));
    globalThis.view = attach(renderer, { scene, camera, invalidate });
  }
  globalThis.inspected.observe(({ state, cause }) => trail.push([state, cause].join(' ').trim()));
}

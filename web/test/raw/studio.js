// Scenes for WebGPURenderer. Each has one kind of content that a new renderer may lack.
import { revive } from 'scenerevive/three';
import { Fn, instancedArray, pass as scenePass, vec4 } from 'three/tsl';
import * as THREE from 'three/webgpu';

const pass = (count) =>
  new Promise((done) => requestAnimationFrame(() => done(count > 1 ? pass(count - 1) : undefined)));
const box = (material) => new THREE.Mesh(new THREE.BoxGeometry(), material);
const plain = (parameters) => box(new THREE.MeshBasicNodeMaterial(parameters));
const view3d = () => new THREE.PerspectiveCamera().translateX(0.8).translateY(0.7).translateZ(2.5);

function square(colour, canvas = new OffscreenCanvas(8, 8)) {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  context.fillStyle = colour;
  context.fillRect(0, 0, 8, 8);
  return canvas;
}

/** A mesh that shows a target, and the function that draws into that. */
function screen(renderer, name) {
  const target = new THREE.RenderTarget(32, 32);
  target.texture.name = name;
  const [subject, camera] = [plain({ color: 'red' }), view3d()];
  const fill = (autoClear = true) => {
    renderer.autoClear = autoClear;
    renderer.setRenderTarget(target);
    renderer.render(subject, camera);
    renderer.setRenderTarget(null);
    renderer.autoClear = true;
  };
  return { mesh: plain({ map: target.texture }), fill };
}

function emptied() {
  const mesh = plain({ color: 'green' });
  mesh.onAfterRender = () => {
    mesh.geometry.attributes.position.array = new Float32Array();
  };
  return { mesh };
}

const SCENES = {
  lit({ renderer, scene, camera }) {
    renderer.shadowMap.enabled = true;
    renderer.toneMapping = THREE.ACESFilmicToneMapping;
    scene.environment = new THREE.DataTexture(new Uint8Array(16 * 8 * 4).fill(90), 16, 8);
    Object.assign(scene.environment, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
    const mesh = box(new THREE.MeshStandardMaterial({ map: new THREE.CanvasTexture(square('orange')) }));
    const floor = box(new THREE.MeshStandardMaterial()).translateY(-2);
    floor.scale.set(4, 2, 4);
    const sun = new THREE.DirectionalLight(0xffffff, 2).translateX(-1).translateZ(-0.5);
    sun.castShadow = mesh.castShadow = floor.receiveShadow = true;
    Object.assign(sun.shadow, { autoUpdate: false, needsUpdate: true });
    scene.add(floor, sun);
    const pipeline = new THREE.RenderPipeline(renderer, scenePass(scene, camera).mul(vec4(1, 0.8, 0.8, 1)));
    globalThis.edit = () => {
      const colour = new THREE.Color('teal');
      renderer.setClearColor(colour);
      colour.set('red');
      renderer.toneMappingExposure = 1.5;
      mesh.material.color.set('lime');
      scene.add(plain({ color: 'gold' }).translateX(1.5));
      view.invalidate();
    };
    return { mesh, render: () => pipeline.render() };
  },
  baked({ renderer }) {
    const { mesh, fill } = screen(renderer, 'baked');
    fill();
    return { mesh };
  },
  painted({ renderer }) {
    const { mesh, fill } = screen(renderer, 'painted');
    return { mesh, before: () => fill(false) };
  },
  redrawn({ renderer }) {
    const { mesh, fill } = screen(renderer, 'redrawn');
    return { mesh, before: fill };
  },
  trails({ renderer }) {
    renderer.autoClearColor = false;
    return { mesh: plain({ color: 'red' }) };
  },
  computed({ renderer }) {
    const colours = instancedArray(1, 'vec4');
    renderer.compute(Fn(() => void colours.element(0).assign(vec4(1, 0, 1, 1)))().compute(1));
    return { mesh: plain({ colorNode: colours.element(0) }) };
  },
  emptied,
  cached: (_, cache) => (cache.model ??= emptied()),
  closed() {
    const map = new THREE.CanvasTexture(square('red').transferToImageBitmap());
    map.onUpdate = () => map.image.close();
    return { mesh: plain({ map }) };
  },
  wiped() {
    const map = new THREE.CanvasTexture(square('red'));
    map.onUpdate = () => map.image.getContext('2d').reset();
    return { mesh: plain({ map }) };
  },
  scratch({ renderer }) {
    const map = new THREE.CanvasTexture(square('red'));
    renderer.initTexture(map);
    renderer.initTexture(new THREE.CanvasTexture(square('blue', map.image)));
    return { mesh: plain({ map }) };
  },
  capped({ renderer, scene, camera }) {
    let last = -1;
    const render = (_, timeMs) => {
      if (timeMs > last) renderer.render(scene, camera);
      last = timeMs;
    };
    return { mesh: plain({ color: 'red' }), render };
  },
};

async function start(name) {
  globalThis.view?.dispose?.();
  const cache = {};
  globalThis.view = revive({
    container: document.querySelector('#view'),
    frameloop: 'demand',
    createRenderer: ({ canvas }) => new THREE.WebGPURenderer({ canvas }),
    build({ renderer }) {
      globalThis.builds++;
      globalThis.held = renderer;
      const [scene, camera] = [new THREE.Scene(), view3d()];
      const { mesh, before, render } = SCENES[name]({ renderer, scene, camera }, cache);
      const draw = () => {
        before?.();
        renderer.render(scene, camera);
      };
      return { scene: scene.add(mesh), camera, render: render ?? draw };
    },
  });
  await view.ready;
  await pass(3);
}

/** Loses the device, and tells how that ended. A READY over an empty canvas is told as such. */
function recover() {
  changes.length = 0;
  lose();
  return new Promise((done) => {
    view.on('state', (state, { rebuilt }) => {
      const why = changes.findLast(({ cause }) => cause === 'ledger-doubt')?.detail;
      const drew = held.info.render.calls > 0;
      if (state === 'READY' || state === 'FAILED') done({ state: drew || why ? state : 'empty', rebuilt, why });
    });
  });
}

Object.assign(globalThis, { THREE, builds: 0, pass, start, recover });

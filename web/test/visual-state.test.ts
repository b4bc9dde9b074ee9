// What a document that follows a page's death gets back, and when it says READY.
import { expect, test } from 'vitest';
import { difference } from '../../desktop/src/pictures.ts';
import { triangle } from '../../desktop/test/support.ts';
import { isSameCamera } from '../src/view/same-camera.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { drag, PROBE, painted, revived } from './shop-page.ts';

const open = useBrowser();
const CHECKPOINT = 'Object.assign({}, ...calls.filter((call) => call.method === "checkpoint"))';
const READY = 'calls.find((call) => call.state === "READY")';
const SLEEP = (ms) => `new Promise((done) => setTimeout(done, ${ms}))`;
/** Makes the runtime's longest wait pass in a moment. */
const HURRY = `{
  const native = setTimeout;
  window.setTimeout = (run, ms, ...rest) => native(run, globalThis.hurry && ms === 100 ? 0 : ms, ...rest);
}`;

function page(script, checkpoint?) {
  return { script, before: [PROBE, HURRY, `welcome = ${JSON.stringify({ checkpoint })}`] };
}

const ATTACHED = `import 'scenerevive/guard';
  import { attach } from 'scenerevive/three';
  import { WebGLRenderer } from 'three';
  import { showroom } from './pages/showroom.js';
  const renderer = new WebGLRenderer();
  renderer.setSize(320, 240);
  document.querySelector('#view').append(renderer.domElement);
  const parts = showroom({ renderer });
  const draw = () => renderer.render(parts.scene, parts.camera);
  const invalidate = () => { globalThis.due = true };
  renderer.setAnimationLoop(() => {
    if (controls.update(1 / 60) || globalThis.due) draw();
    globalThis.due = false;
  });
  globalThis.view = attach(renderer, { ...parts, invalidate });`;

test('attach waits for a model that comes late, and then gives it camera, state and selection', async () => {
  const t = await open(page(ATTACHED));
  await t.run(SLEEP(400));
  expect(await t.run('view.state')).toBe('LOADING');
  await t.run('addFloor(); addProduct(); view.ready');
  await t.run('colour().set(0xcc3311); view.select("product"); controls.setFocalOffset(0.3, 0.2, 0); 0');
  await drag(t);
  await t.run('controls.truck(0.4, 0); controls.dolly(-2); controls.zoomTo(1.2); 0');
  await t.run(SLEEP(500));
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  const checkpoint = await t.run(CHECKPOINT);

  // The selection's hook flies to the product, which a recovery must not do again.
  await t.run('lose()');
  await t.until('settledAt(18)');
  expectSamePicture(await t.livePicture(), before);

  const next = await open(page(ATTACHED, checkpoint));
  await next.run(`addFloor(); ${SLEEP(500)}`);
  expect(await next.run('[view.state, views[0].posterShown]')).toEqual(['REPLAYING', true]);
  await next.run('addProduct(); view.ready');
  await painted(next);
  expectSamePicture(await next.livePicture(), before);
  expect(await next.run(READY)).toMatchObject({ cameraKept: true, selected: 'product' });

  const never = await open(page(ATTACHED, checkpoint));
  await never.run('hurry = true; addFloor(); view.ready');
  expect(await never.run(READY)).toMatchObject({ detail: expect.stringContaining('1 of 2 objects') });
});

test('a page that draws only when its model comes is READY, and admits a camera that it has not drawn', async () => {
  const script = `import 'scenerevive/guard';
    import { attach } from 'scenerevive/three';
    import { WebGLRenderer } from 'three';
    import { showroom } from './pages/showroom.js';
    const renderer = new WebGLRenderer();
    document.querySelector('#view').append(renderer.domElement);
    const parts = showroom({ renderer });
    globalThis.view = attach(renderer, parts);
    setTimeout(() => {
      addProduct();
      controls.update(0);
      renderer.render(parts.scene, parts.camera);
    }, 200);`;
  await (await open(page(script))).until('at("READY", 17)');
  const next = await open(page(script, { camera: { position: [3, 1, 1], target: [0, 0, 0] }, selected: null }));
  await next.until('at("READY", 17)');
  expect(await next.run(READY)).toMatchObject({ cameraKept: false });
});

test('revive draws camera-controls on demand, and says whether the frame has the saved camera', async () => {
  const script = (parts, options = '') => `import { revive } from 'scenerevive/three';
    import { showroom } from './pages/showroom.js';
    const build = (context) => {
      const parts = showroom(context);
      addFloor();
      addProduct();
      return { ...parts, ${parts} };
    };
    globalThis.view = revive({ container: document.querySelector('#view'), frameloop: 'demand', build, ${options} });`;
  const hooks = 'camera: { save: () => controls.toJSON(), load: (json) => controls.fromJSON(json) }';
  let checkpoint: unknown;
  for (const options of [hooks, '']) {
    const t = await open(page(script('', options)));
    await t.until('settledAt(17)');
    const start = await t.livePicture();
    await drag(t);
    await t.run(SLEEP(500));
    await t.until('settledAt(17)');
    const before = await t.livePicture();
    expect(difference(start, before)).toBeGreaterThan(0.01);
    checkpoint = await t.run(CHECKPOINT);
    expect(typeof checkpoint.camera).toBe(options ? 'string' : 'object');
    const next = await open(page(script('', options), checkpoint));
    await next.run('view.ready');
    expectSamePicture(await next.livePicture(), before);
    expect(await next.run(READY)).toMatchObject({ cameraKept: true });
  }
  // Controls that the view is not told of put their own pose back.
  const untold = 'controls: null, render: (it) => { controls.update(0); it.render(parts.scene, parts.camera) }';
  const lost = await open(page(script(untold), checkpoint));
  await lost.run('view.ready');
  expect(await lost.run(READY)).toMatchObject({ cameraKept: false });
});

test('a camera is the same through rounding and a frame of auto-rotation, and not with one part lost', () => {
  const saved = { position: [3000, 0, 4000], fov: 40, mode: 'orbit' };
  const initial = { position: [0, 0, 5000], fov: 45, mode: 'orbit' };
  expect(isSameCamera(saved, { ...saved, position: [3000.001, 0, 4000] }, saved)).toBe(true);
  expect(isSameCamera(saved, { ...saved, position: [3014, 0, 3989] }, initial)).toBe(true);
  expect(isSameCamera('{"at":[1,2]}', '{"at":[1,2.0000001]}', undefined)).toBe(true);
  expect(isSameCamera('{"at":[1,2]}', '{"at":[1,3]}', undefined)).toBe(false);
  for (const drawn of [initial, { ...saved, fov: 45 }, { ...saved, mode: 'walk' }, { fov: 40 }, undefined]) {
    expect(isSameCamera(saved, drawn, initial)).toBe(false);
  }
});

test('a Babylon.js page keeps its camera, state and selection through its death', async () => {
  const script = `import { attach } from 'scenerevive/guard';
    import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
    import { Engine } from '@babylonjs/core/Engines/engine.js';
    import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
    import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
    import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
    import { Scene } from '@babylonjs/core/scene.js';
    const canvas = document.querySelector('#view').appendChild(document.createElement('canvas'));
    canvas.style.cssText = 'display:block;width:100%;height:100%;outline:none';
    const engine = new Engine(canvas);
    const scene = new Scene(engine);
    const camera = Object.assign(new ArcRotateCamera('camera', 1, 1.2, 3, Vector3.Zero(), scene), { inertia: 0 });
    camera.attachControl();
    globalThis.material = new StandardMaterial('glow', scene);
    setTimeout(() => Object.assign(CreateBox('box', {}, scene), { material }), 500);
    engine.runRenderLoop(() => scene.render());
    globalThis.view = attach(canvas, {
      camera: { save: () => [camera.alpha, camera.beta], load: ([alpha, beta]) => Object.assign(camera, { alpha, beta }) },
      state: { save: () => material.emissiveColor.asArray(), load: (rgb) => material.emissiveColor.fromArray(rgb) },
      select: (id) => scene.getMeshByName(id)?.scaling.setAll(1.4),
    });`;
  const t = await open(page(script));
  await t.run('view.ready');
  await t.run('material.emissiveColor.set(1, 0.5, 0); view.select("box")');
  await t.page.mouse.move(10, 60);
  await t.page.mouse.down();
  await t.page.mouse.move(310, 160, { steps: 3 });
  await t.page.mouse.up();
  await painted(t);
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  const checkpoint = await t.run(CHECKPOINT);
  expect(checkpoint.camera[0]).not.toBeCloseTo(1, 1);

  const next = await open(page(script, checkpoint));
  await next.run('view.ready');
  expectSamePicture(await next.livePicture(), before);
  expect(await next.run(READY)).toMatchObject({ cameraKept: true });
});

test('a state that is too large or cannot be saved leaves the last good one, and the camera goes on', async () => {
  const state = 'state: { save: () => note(), load: (text) => { note = () => text } }';
  const t = await open(revived(state, { before: ['note = () => "x".repeat(16_382)'] }));
  await t.until('settledAt(17)');
  const good = await t.run(CHECKPOINT);
  expect([good.state.length, good.unsaved]).toEqual([16_382, undefined]);
  const after = async (note) => {
    const { camera } = await t.run(CHECKPOINT);
    await t.run(`note = ${note}; 0`);
    await drag(t);
    await t.until('settledAt(17)');
    const last = await t.run('calls.findLast((call) => call.method === "checkpoint")');
    expect(last.state).toBe(good.state);
    expect(last.camera).not.toEqual(camera);
    return last.unsaved;
  };
  expect(await after('() => { throw Error("no fabric") }')).toContain('no fabric');
  expect(await after('() => "字".repeat(6000)')).toBe('state has 18002 bytes, and the limit is 16384');
});

test("assets.gltf tells the loader's manager what the loader itself would, and counts bytes", async () => {
  const { text, buffer, image } = triangle('mesh.bin', 'map.png');
  const t = await open({
    files: { '/cdn/model.gltf': text, '/cdn/mesh.bin': buffer, '/cdn/map.png': image },
    script: `import { revive } from 'scenerevive/three';
      import { LoadingManager } from 'three';
      import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
      import { shop } from './pages/shop.js';
      async function hear(load) {
        const heard = [];
        const manager = new LoadingManager().setURLModifier((url) => '/cdn/' + url);
        for (const name of ['onStart', 'onProgress', 'onLoad', 'onError']) manager[name] = (url) => heard.push(name + ' ' + url);
        for (const url of ['model.gltf', 'missing.gltf']) {
          await load(new GLTFLoader(manager), url, ({ loaded }) => heard.push(loaded)).catch(() => heard.push('rejected'));
          await new Promise((done) => setTimeout(done));
        }
        return heard.sort();
      }
      const build = async (context) => {
        globalThis.heard = [await hear(context.assets.gltf), await hear((loader, ...rest) => loader.loadAsync(...rest))];
        return shop(context);
      };
      globalThis.view = revive({ container: document.querySelector('#view'), build, frameloop: 'demand' });`,
  });
  const [ours, theirs] = await t.run('view.ready.then(() => heard)');
  expect(ours).toEqual(theirs);
  expect(ours).toEqual(expect.arrayContaining([Buffer.byteLength(text), 'onStart model.gltf', 'onError missing.gltf']));
});

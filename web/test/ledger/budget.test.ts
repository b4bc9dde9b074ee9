import { Document, NodeIO } from '@gltf-transform/core';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { painted } from '../shop-page.ts';

const open = useBrowser();
const SIDE = 256;
const DECODED = SIDE * SIDE * 4;
const OCTETS = { 'content-type': 'application/octet-stream' };

/** A textured square, as the files of a .glb or a .gltf. */
async function model(extension, tint) {
  const png = new PNG({ width: SIDE, height: SIDE });
  png.data.set(png.data.map((_, at) => [tint, (at >> 2) % SIDE, (at >> 15) % 2 ? 255 : 0, 255][at % 4]));
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, values) =>
    document.createAccessor().setType(type).setArray(new Float32Array(values)).setBuffer(buffer);
  const texture = document.createTexture().setImage(PNG.sync.write(png)).setMimeType('image/png').setURI('skin.png');
  const primitive = document
    .createPrimitive()
    .setMode(5)
    .setAttribute('POSITION', accessor('VEC3', [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0]))
    .setAttribute('TEXCOORD_0', accessor('VEC2', [0, 0, 1, 0, 0, 1, 1, 1]))
    .setMaterial(document.createMaterial().setEmissiveFactor([1, 1, 1]).setEmissiveTexture(texture));
  document.createScene().addChild(document.createNode('square').setMesh(document.createMesh().addPrimitive(primitive)));
  if (extension === 'glb') return { '/square.glb': Buffer.from(await new NodeIO().writeBinary(document)) };
  const { json, resources } = await new NodeIO().writeJSON(document);
  const files = Object.entries(resources).map(([name, bytes]) => [`/${name}`, Buffer.from(bytes)]);
  return { '/square.gltf': JSON.stringify(json), ...Object.fromEntries(files) };
}

async function shown(extension, files, budgetBytes, { otherScene = '', closesImages = true, disk = false } = {}) {
  const page = await open({
    files,
    quotaBytes: disk ? undefined : 1,
    script: `import * as THREE from 'three';
      import { boards } from './ledger/scenes.js';
      import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
      import { revive } from 'scenerevive/three';
      globalThis[Symbol.for('scenerevive.inspector')] = { register: (it) => (globalThis.inspected = it), injected: () => true };
      Object.assign(globalThis, { builds: 0, trail: [] });
      globalThis.view = revive({
        container: document.querySelector('#view'),
        budgetBytes: ${budgetBytes},
        frameloop: 'demand',
        async build({ assets }) {
          builds++;
          ${otherScene}
          const { scene } = await assets.gltf(new GLTFLoader(), '/square.${extension}');
          globalThis.map = scene.getObjectByName('square').material.emissiveMap;
          if (${closesImages}) map.onUpdate = () => map.image.close();
          return { scene, camera: new THREE.PerspectiveCamera(50, 4 / 3).translateZ(3) };
        },
      });
      inspected.observe(({ state, cause, detail }) => trail.push([state, cause, detail].join(' ').trim()));`,
  });
  await page.until("globalThis.view?.state === 'READY' && inspected.settled");
  const lose = async () => {
    const epoch = await page.run('view.epoch');
    await page.run("view.renderer.getContext().getExtension('WEBGL_lose_context').loseContext()");
    await page.until(`view.epoch > ${epoch} && /READY|FAILED/.test(view.state)`);
  };
  return { page, lose, before: await page.livePicture() };
}

test.each([
  ['of an image that the app keeps open, only the file is kept', undefined, 2000, false],
  ['of an image that the app has closed, only the file is kept', undefined, 2000, true],
  ['past the budget, all goes to disk', 0, -1, true],
])('%s, and the network is not asked again', async (_, budget, atLeast, closesImages) => {
  const glb = (await model('glb', 200))['/square.glb'];
  let requests = 0;
  const files = { '/square.glb': (response) => response.end(requests++ ? '' : glb) };
  const { page, lose, before } = await shown('glb', files, budget, { closesImages, disk: true });
  const bytes = await page.run('inspected.ledgerBytes');
  expect(bytes).toBeGreaterThan(atLeast);
  expect(bytes).toBeLessThanOrEqual(budget ?? DECODED / 2);
  await lose();
  expectSamePicture(await page.livePicture(), before);
  expect([...(await page.run<[]>('[view.state, builds]')), requests]).toEqual(['READY', 1, 1]);
});

test("past the budget, the app's own images are left as they are", async () => {
  const { page, before } = await shown('glb', await model('glb', 200), 0, { closesImages: false, disk: true });
  const red = await page.run(`{
    const pen = new OffscreenCanvas(1, 1).getContext('2d');
    pen.drawImage(map.image, 0, 0);
    pen.getImageData(0, 0, 1, 1).data[0];
  }`);
  expect(red).toBe(200);
  await page.run('map.dispose(), view.invalidate()');
  await painted(page);
  expectSamePicture(await page.livePicture(), before);
});

test('with no disk, what comes from assets.bytes is read again, and built again once it has changed', async () => {
  const pattern = (step) =>
    Buffer.from(
      Array.from({ length: DECODED }, (_, at) => (at % 4 === 3 ? 255 : ((at >> 14) * step * (1 + (at % 4))) % 256)),
    );
  const files = { '/a.raw': pattern(17), '/b.raw': pattern(29), '/c.png': (await model('gltf', 90))['/skin.png'] };
  const { page, lose, before } = await shown('', files, 0, {
    otherScene: `
    const [a, b, c] = await Promise.all(['/a.raw', '/b.raw', '/c.png'].map((url) => assets.bytes(url)));
    const maps = [a, b].map((bytes) => new THREE.DataTexture(new Uint8Array(bytes), ${SIDE}, ${SIDE}));
    maps.push(new THREE.Texture(await createImageBitmap(new Blob([c]))));
    return boards(...maps.map((map) => Object.assign(map, { needsUpdate: true, onUpdate: () => map.image.close?.() })));`,
  });
  expect(await page.run('inspected.ledgerBytes')).toBeLessThan(2000);
  await lose();
  expectSamePicture(await page.livePicture(), before);
  expect(await page.run('[view.state, builds]')).toEqual(['READY', 1]);
  files['/a.raw'] = pattern(5);
  await lose();
  expect(await page.run('[view.state, builds]')).toEqual(['READY', 2]);
});

describe.each(['glb', 'gltf'])('past the budget and with no disk, a .%s', (extension) => {
  test('is read again; fails offline until a retry; and is built again once changed', async () => {
    const files = await model(extension, 200);
    const original = { ...files };
    const { page, lose, before } = await shown(extension, files, 0);
    expect(await page.run('inspected.ledgerBytes')).toBeLessThan(2000);

    for (const name of Object.keys(files)) delete files[name];
    await lose();
    expect(await page.run('trail.at(-1)')).toMatch(
      /^FAILED asset-unavailable \/(square.glb|skin.png|buffer.bin) could not be read: HTTP 404/,
    );
    Object.assign(files, original);
    await page.run('view.retry()');
    await page.until("view.state === 'READY'");
    expectSamePicture(await page.livePicture(), before);
    expect(await page.run('[builds, inspected.ledgerBytes < 2000]')).toEqual([1, true]);

    Object.assign(files, await model(extension, 20));
    await lose();
    expect(await page.run('[view.state, builds]')).toEqual(['READY', 2]);
    expect(await page.run('trail.join()')).toMatch(/asset-changed .*has changed/);
    expect(difference(await page.livePicture(), before)).toBeGreaterThan(0.2);
  });
});

test.each([
  [
    'a sign-in page',
    (response) => response.writeHead(200, { 'content-type': 'text/html', etag: '"portal"' }).end('<p>Sign in'),
    /is text\/html/,
  ],
  ['half of the file', (response, glb) => response.writeHead(200, OCTETS).end(glb.subarray(0, 2000)), /too short/],
  ['a server that hangs', (response) => response.writeHead(200, OCTETS).write('glTF'), /stalled for 10 s/],
])('with no disk, %s in place of the asset loses nothing', async (_, answer, why) => {
  const files = await model('glb', 200);
  const glb = files['/square.glb'];
  const { page, lose, before } = await shown('glb', files, 0);
  files['/square.glb'] = (response) => answer(response, glb);
  await lose();
  expect(await page.run('trail.at(-1)')).toMatch(/^FAILED asset-unavailable/);
  expect(await page.run('trail.at(-1)')).toMatch(why);
  files['/square.glb'] = glb;
  await page.run('view.retry()');
  await page.until("view.state === 'READY'");
  expectSamePicture(await page.livePicture(), before);
  expect(await page.run('builds')).toBe(1);
});

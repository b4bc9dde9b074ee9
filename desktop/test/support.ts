import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PNG } from 'pngjs';
import { onTestFinished } from 'vitest';
import { buildNative } from '../src/native.ts';
import { inPackage } from '../src/paths.ts';

export const TINY_SCENE = inPackage('desktop/src/drill/page/tiny-scene.ts');
export const IMPORT_TINY = `import tiny from ${JSON.stringify(TINY_SCENE)};`;
export const SLOW = { timeout: 300_000 };

/** A page that knows nothing of SceneRevive, and paints a box in `colour` in every frame. */
export function paintedPage(script) {
  return `<body style="margin:0"><canvas width="100" height="80"></canvas><button>Fabric</button><script>
    const gl = document.querySelector('canvas').getContext('webgl2');
    let colour = [0, 0, 1];
    gl.createBuffer();
    function draw() {
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(20, 20, 60, 40);
      gl.clearColor(...colour, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      requestAnimationFrame(draw);
    }
    requestAnimationFrame(draw);
    ${script}
  </script>`;
}

/** A folder that holds these files for the length of the test. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'scenerevive-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the drill as `npm start` does when the user stands in `folder`. */
export function runDrill(folder, ...args) {
  const env = { ...process.env, INIT_CWD: folder, SCENEREVIVE_NATIVE: dirname(buildNative().library) };
  return new Promise((resolve) => {
    const command = ['scripts/run.mjs', 'desktop/src/drill/main.ts', ...args];
    execFile(process.execPath, command, { cwd: inPackage(), env }, (error, stdout, stderr) => {
      const read = (name) => readFileSync(join(folder, 'out/drill', name));
      const results = existsSync(join(folder, 'out/drill/drill.json')) ? JSON.parse(read('drill.json')) : undefined;
      resolve({ code: error?.code ?? 0, stdout, stderr, output: stdout + stderr, results, read });
    });
  });
}

/** A textured triangle, as a .gltf's JSON and the two files that it names. */
export function triangle(bufferUri, imageUri) {
  const buffer = Buffer.from(new Float32Array([-1, -1, 0, 1, -1, 0, 0, 1, 0, 0, 1, 1, 1, 0.5, 0]).buffer);
  const png = new PNG({ width: 2, height: 1 });
  png.data.set([230, 40, 40, 255, 40, 60, 230, 255]);
  const json = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: '三角', mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
    materials: [{ doubleSided: true, pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }],
    textures: [{ source: 0 }],
    images: [{ uri: imageUri }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [-1, -1, 0], max: [1, 1, 0] },
      { bufferView: 0, byteOffset: 36, componentType: 5126, count: 3, type: 'VEC2' },
    ],
    bufferViews: [{ buffer: 0, byteLength: buffer.length }],
    buffers: [{ uri: bufferUri, byteLength: buffer.length }],
  };
  return { text: JSON.stringify(json), buffer, image: PNG.sync.write(png) };
}

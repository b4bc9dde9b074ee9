// The drill from outside, as `npm start` runs it.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { FAULTS } from '../src/drill/faults.ts';
import { difference, isBlank } from '../src/pictures.ts';
import { folderWith, IMPORT_TINY, paintedPage, runDrill, SLOW, triangle } from './support.ts';

function expectHeld({ code, output, results, read }) {
  expect(code, output).toBe(0);
  for (const round of results.rounds) {
    expect(round).toMatchObject({ state: 'READY', commits: 1, leakDelta: 0 });
    expect(round.checks.map(({ ok }) => ok)).toEqual(Array(5).fill(true));
    expect(isBlank(read(round.before))).toBe(false);
    expect(difference(read(round.before), read(round.after))).toBeLessThanOrEqual(0.001);
  }
}

test('the demo room survives a real GPU crash', SLOW, async () => {
  const run = await runDrill(folderWith(), '--rounds', '1', '--size', '240x180');
  expectHeld(run);
  const [round] = run.results.rounds;
  expect(round).toMatchObject({
    fault: 'gpu-crash',
    epochs: { from: 17, to: 18 },
    states: ['LOST', 'QUIESCED', 'RESTORING', 'REPLAYING', 'READY'],
    resources: { objects: 126, materials: 38, textures: 22, targets: 3 },
    selected: 'chair_07',
  });
  expect(round.restoreMs).toBeGreaterThan(0);
  expect(round.outage.length).toBeGreaterThan(0);
  // An injected loss would be spared the back-off.
  expect(String(run.read('hilog.txt'))).not.toMatch(/injected/);
  expect(run.stdout).toContain('yaw 32°, pitch -11°, distance 4.8');
});

test('a scene module holds through every fault but the two-minute block, and its act is kept', SLOW, async () => {
  const scene = `${IMPORT_TINY}
    export default function build() { const built = tiny(); built.scene.children[2].name = '<b>'; return built; }
    export function act({ scene }) { scene.getObjectByName('box_0').position.y += 0.5; }`;
  const faults = FAULTS.filter((fault) => fault !== 'blocked');
  const run = await runDrill(folderWith({ 'scene.js': scene }), 'scene.js', '--faults', faults.join());
  expectHeld(run);
  const { rounds } = run.results;
  expect(rounds.map(({ fault }) => fault)).toEqual(faults);
  for (const [index, round] of rounds.slice(1, 5).entries()) {
    expect(round.camera).not.toEqual(rounds[index].camera);
    expect(round.selected).not.toBe(rounds[index].selected);
  }
  const unwatched = rounds.filter(({ outage }) => outage.length === 0);
  expect(unwatched.map(({ fault }) => fault)).toEqual(['leave', 'crash-in-load']);
  expect(String(run.read('hilog.txt')).match(/ BOOT /g)).toHaveLength(2);
  const report = String(run.read('report.html'));
  expect(report.match(/class="timeline"/g)).toHaveLength(faults.length);
  expect(report).toContain('&#60;b&#62;');
});

test('a model opens as users save it', SLOW, async () => {
  const { text, buffer, image } = triangle('my%20%E6%95%B0%E6%8D%AE.bin', '..\\贴图\\wood 100%.png');
  const folder = folderWith({
    '新 模型/椅子 #1.GLTF': `\ufeff${text}`,
    '新 模型/my 数据.bin': buffer,
    '贴图/wood 100%.png': image,
  });
  const run = await runDrill(
    folder,
    '新 模型/椅子 #1.GLTF',
    '--faults',
    'lose',
    '--task',
    'shop-1',
    '--size',
    '160x120',
  );
  expectHeld(run);
  expect(run.results.rounds[0].resources.textures).toBe(1);
  expect(run.results.afterwards).toEqual({ dragOrbits: true, clickSelected: expect.stringContaining('三角') });
});

test('a build that throws is bad input', async () => {
  const run = await runDrill(
    folderWith({ 'scene.js': 'export default () => { throw new Error("no sofa"); }' }),
    'scene.js',
  );
  expect([run.code, run.output]).toEqual([2, expect.stringMatching(/^drill: scene\.js .*no sofa.*\n$/)]);
});

describe('a folder', () => {
  const page = (script) => `<h1>Shop</h1><canvas width="200" height="150"></canvas>${script}`;

  test('whose page never reports, draws only when time passes and keeps a fence, holds under watch', SLOW, async () => {
    const main = `${IMPORT_TINY}
      import { WebGLRenderer } from 'three';
      const renderer = new WebGLRenderer({ canvas: document.querySelector('canvas') });
      const { scene, camera } = tiny();
      const gl = renderer.getContext();
      let last = -1, fence;
      renderer.setAnimationLoop((time) => {
        const passed = time - last;
        last = time;
        if (passed === 0) return;
        scene.rotation.y = time / 5000;
        renderer.render(scene, camera);
        gl.deleteSync(fence ?? null);
        fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      });`;
    const folder = folderWith({
      'site/index.html': page('<script type="module" src="/main.js"></script>'),
      'site/main.js': main,
    });
    const run = await runDrill(folder, 'site', '--faults', 'gpu-crash,leave');
    expectHeld(run);
    expect(run.results).toMatchObject({ watch: true, rounds: [{ live: 'clock' }, { live: 'clock' }] });
  });

  test('is drilled in the state that --act leaves it in', SLOW, async () => {
    const folder = folderWith({
      'index.html': paintedPage(`document.querySelector('button').onclick = () => (colour = [0, 1, 0]);`),
      'act.ts': `export default (): void => document.querySelector('button')!.click();`,
    });
    const run = await runDrill(folder, '.', '--act', 'act.ts', '--faults', 'lose', '--size', '160x120');
    expectHeld(run);
    const { data, width } = PNG.sync.read(run.read(run.results.rounds[0].after));
    const middle = (40 * width + 50) * 4;
    expect([...data.subarray(middle, middle + 3)]).toEqual([0, 255, 0]);
  });

  test('whose page mends itself and reports in the short form is left to do so', SLOW, async () => {
    const script = `<script>
      const canvas = document.querySelector('canvas');
      const gl = canvas.getContext('webgl2');
      let contextEpoch = 17;
      const report = (state) => RecoveryBridge.report(JSON.stringify({ taskId: 'GL-0814', state, contextEpoch }));
      function draw() {
        gl.enable(gl.SCISSOR_TEST); gl.scissor(20, 20, 80, 60); gl.clearColor(0, 0.5, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT);
      }
      canvas.addEventListener('webglcontextlost', (event) => { event.preventDefault(); contextEpoch++; report('QUIESCED'); });
      canvas.addEventListener('webglcontextrestored', () => { draw(); report('READY'); });
      gl.createBuffer();
      canvas.addEventListener('webglcontextrestored', () => gl.createBuffer());
      draw();
    </script>`;
    const run = await runDrill(folderWith({ 'index.html': page(script) }), '.');
    expectHeld(run);
    expect(run.results).toMatchObject({ watch: false, rounds: [{ fault: 'gpu-crash' }, { fault: 'lose' }] });
  });
});

const models = process.env.SCENEREVIVE_INPUTS && resolve(process.env.SCENEREVIVE_INPUTS, 'models');
for (const name of models
  ? readdirSync(models, { recursive: true }).filter((file) => /\.(glb|gltf)$/i.test(file))
  : []) {
  test(`${name} holds, and answers a real drag and click`, SLOW, async () => {
    expectHeld(await runDrill(folderWith(), join(models, name), '--faults', 'gpu-crash,lose'));
  });
}

// Each of the drill's checks fails on a fault that the page plants, and that no runtime could mend.
import { expect, test } from 'vitest';
import { folderWith, IMPORT_TINY, paintedPage, runDrill, SLOW, triangle } from './support.ts';

/** Page code that runs the next of `planted` at each injected loss, and gives `onReady` to them. */
const PLANT = `
  const testing = sceneReviveTesting;
  const { inject } = testing;
  testing.inject = (...args) => inject.apply(testing, args).then(() => void planted.shift()?.());
  function onReady(run) {
    const stop = testing.view().observe(({ state }) => state === 'READY' && (stop(), queueMicrotask(run)));
  }`;

async function failedDrill(files, input, faults, ...args) {
  const run = await runDrill(folderWith(files), input, '--faults', faults.join(), '--size', '160x120', ...args);
  expect(run.code, run.output).toBe(1);
  return run;
}

/** Expects these problems in each round. One fault may bring others with it. */
function expectProblems({ results, output }, rounds) {
  expect(
    results.rounds.map(({ problems }) => problems),
    output,
  ).toEqual(
    rounds.map((patterns) => expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern)))),
  );
}

test('in one document', SLOW, async () => {
  const rounds = [
    [`addEventListener('resize', () => {})`, [/leaked resize listener \+1/, /leakDelta is 1/]],
    [`onReady(() => built.scene.background.set('red'))`, [/of the pixels changed/]],
    [`setTimeout(() => { throw new Error('no <sofa>'); })`, [/the page threw Error: no <sofa>/]],
    [`onReady(() => testing.vary(0.3))`, [/of the pixels changed/, /the camera moved/, /the selection went/]],
    [
      `{ document.body.style.opacity = 0;
         replayed = new Promise((resolve) => setTimeout(resolve, 1000));
         onReady(() => (document.body.style.opacity = 1)); }`,
      [/do not show the poster/],
    ],
    [`document.body.append(cover)`, [/the poster still covers the view/]],
    [
      `{ cover.remove(); for (const part of [built.camera, ...built.scene.children]) part.matrixAutoUpdate = false; }`,
      [/not live: it stayed the same when the camera moved/],
    ],
    [`onReady(() => built.camera.layers.disableAll())`, [/of the pixels changed/, /the picture is blank/, /not live/]],
  ];
  const scene = `${IMPORT_TINY} ${PLANT}
    const planted = [${rounds.map(([code]) => `() => ${code}`)}];
    const cover = new Image();
    cover.style = 'position: fixed; inset: 0; width: 100%; height: 100%; opacity: 0.01';
    let built, replayed;
    export default function build() {
      built = tiny();
      return { ...built, select: (...choice) => (built.select(...choice), replayed) };
    }`;
  const run = await failedDrill({ 'scene.js': scene }, 'scene.js', Array(rounds.length).fill('lose'));
  expectProblems(
    run,
    rounds.map(([, problems]) => problems),
  );
  expect(run.results.rounds[1].problems, 'a wrong picture is no fault of the poster').toHaveLength(1);
  expect(run.results.log.verdict).toBe('failed');
  const report = String(run.read('report.html'));
  expect(report).toMatch(/<\/h1>\s*<ul class="reasons"><li>Round 1, lose: leaked resize listener/);
  expect(report).toContain('failed</span>: the page threw Error: no &#60;sofa&#62;');
});

test('across documents, whose storage outlasts the app', SLOW, async () => {
  const scene = `${IMPORT_TINY} ${PLANT}
    const planted = [() => location.reload()];
    const loads = (localStorage.loads = Number(localStorage.loads ?? 0) + 1);
    if (loads === 2) {
      const loop = () => requestAnimationFrame(loop);
      loop();
      loop();
      document.head.append(document.createElement('canvas'));
    }
    // A bridge that refuses nothing.
    const { report } = RecoveryBridge;
    RecoveryBridge.report = (text) =>
      JSON.stringify({ ...JSON.parse(report.call(RecoveryBridge, text)), accepted: true });
    if (loads !== 2) planted.length = 0;
    export default tiny;`;
  expectProblems(await failedDrill({ 'scene.js': scene }, 'scene.js', ['app-kill', 'lose', 'leave']), [
    [/old-loop-stopped: frame loops/, /leakDelta is 1/],
    [/the page was loaded again/, /event-came: the authority saw no death/],
    [/the page that was left could still report/, /late READY was accepted/],
  ]);
});

test('in a watched page that is worse than without SceneRevive, and dead after a loss', SLOW, async () => {
  const page = paintedPage(`${PLANT}
    window.change = () => (colour = [1, 0, 0]);
    const planted = [() => (window.change = () => {})];
    if (window.sceneRecovery) {
      colour = [0, 1, 1];
      throw new Error('watched');
    }`);
  expectProblems(await failedDrill({ 'index.html': page }, '.', ['lose']), [
    [
      /before any fault, .* of the pixels differ/,
      /before any fault, the page threw Error: watched/,
      /not live: it stayed the same after change\(\)/,
    ],
  ]);
});

test.for([
  [
    'takes no drag',
    'onpointermove = ({ buttons, x }) => buttons && (colour = [x / 100, 1, 0]);',
    'onpointermove = null',
    /when it was dragged/,
  ],
  ['has stopped drawing', '', 'onReady(() => (draw = () => {}))', /the page has stopped drawing/],
])('in a watched page that %s after a loss', SLOW, async ([, setUp, fault, problem]) => {
  const page = paintedPage(`${PLANT} ${setUp} const planted = [() => (${fault})];`);
  expectProblems(await failedDrill({ 'index.html': page }, '.', ['lose']), [[problem]]);
});

test('in a viewer that no longer takes the pointer', SLOW, async () => {
  const { text, buffer, image } = triangle('a.bin', 'a.png');
  const act = `export default () => (document.body.inert = true);`;
  const files = { 'a.gltf': text, 'a.bin': buffer, 'a.png': image, 'act.js': act };
  const { results } = await failedDrill(files, 'a.gltf', ['lose'], '--act', 'act.js');
  expect(results).toMatchObject({ rounds: [{ held: true }], afterwards: { dragOrbits: false, clickSelected: null } });
});

test('in a model whose texture does not decode', SLOW, async () => {
  const { text, buffer, image } = triangle('a.bin', 'a.png');
  const run = await runDrill(folderWith({ 'a.gltf': text, 'a.bin': buffer, 'a.png': image.subarray(0, 40) }), 'a.gltf');
  expect([run.code, run.output]).toEqual([2, expect.stringMatching(/^drill: a\.gltf .*texture.* does not decode\n$/)]);
});

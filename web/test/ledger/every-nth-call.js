// Loses the context at one native GL call after another, and compares the picture that comes back.
import 'scenerevive/guard';
import { attach, revive } from 'scenerevive/three';
import * as THREE from 'three';
import { bake, boards } from './scenes.js';

/** The release of three.js that still has this is the one for WebGL 1. */
const { WebGL1Renderer } = { ...THREE };
const native = (WebGL1Renderer ? WebGLRenderingContext : WebGL2RenderingContext).prototype;
const { getExtension } = native;
const fuse = { left: Infinity, calls: 0, counted: /./ };
for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(native))) {
  if (typeof value !== 'function' || name === 'constructor') continue;
  native[name] = function (...args) {
    if (!fuse.counted.test(name)) return value.apply(this, args);
    fuse.calls++;
    if (--fuse.left === 0) getExtension.call(this, 'WEBGL_lose_context')?.loseContext();
    return value.apply(this, args);
  };
}
// Without this, the view would take so many losses in a row for a broken device.
globalThis[Symbol.for('scenerevive.inspector')] = { register() {}, injected: () => true };

const RINGS = {
  vertexShader: 'varying vec2 at; void main() { at = uv; gl_Position = vec4(position, 1.); }',
  fragmentShader:
    'varying vec2 at; void main() { gl_FragColor = vec4(vec3(.9, .6, .2) * step(.5, fract(length(at) * 5.)) + .1, 1.); }',
};

function build({ renderer }) {
  const target = new THREE.WebGLRenderTarget(16, 16);
  bake(renderer, target, new THREE.ShaderMaterial(RINGS));
  const data = Uint8Array.from({ length: 64 }, (_, at) => at * 37);
  return boards(target.texture, Object.assign(new THREE.DataTexture(data, 4, 4), { needsUpdate: true }));
}

const container = Object.assign(document.querySelector('#view'), { style: 'width:48px;height:36px' });
const createRenderer = ({ canvas }) => new (WebGL1Renderer ?? THREE.WebGLRenderer)({ canvas });
const frame = () => new Promise(requestAnimationFrame);

const mounts = {
  revive: () => revive({ container, createRenderer, build }),
  attach() {
    const renderer = createRenderer({ canvas: container.appendChild(document.createElement('canvas')) });
    renderer.setSize(48, 36);
    const parts = build({ renderer });
    renderer.setAnimationLoop(() => renderer.render(parts.scene, parts.camera));
    return attach(renderer, parts);
  },
};

/** The picture of the last READY, once the fuse has blown and the view has stayed READY for some frames. */
function watch(view) {
  let picture;
  const trail = [];
  view.on('state', (state, { cause, detail }) => {
    trail.push([state, cause, detail].join(' ').trim());
    if (state === 'READY') picture = view.renderer.domElement.toDataURL();
  });
  view.ready.catch(() => {});
  return async () => {
    for (let calm = 0, start = performance.now(); calm < 3; ) {
      await frame();
      calm = view.state === 'READY' && !(fuse.left > 0 && fuse.left < Infinity) ? calm + 1 : 0;
      if (view.state === 'FAILED' || performance.now() - start > 20_000) return `stuck: ${trail.slice(-8)}`;
    }
    return picture;
  };
}

const lose = (view) => view.renderer.getContext().getExtension('WEBGL_lose_context').loseContext();

/** `points` losses, spread evenly over the calls of each phase. Gives those that ended in another picture. */
globalThis.sweep = async (mode, phase, points, names = /./) => {
  fuse.counted = names;
  let view = mounts[mode]();
  let outcome = watch(view);
  const counted = async (action) => {
    const before = fuse.calls;
    await action();
    return fuse.calls - before;
  };
  const recovered = async () => {
    lose(view);
    await new Promise((resolve) => view.on('state', (state) => state === 'READY' && resolve()));
  };
  const loading = await counted(() => view.ready);
  const expected = await outcome();
  const calls = {
    load: () => loading,
    restore: () => counted(recovered),
    frame: () => counted(() => frame().then(frame)),
  };
  const total = await calls[phase]();
  const wrong = [];
  let losses = 0;
  for (let at = 1; at <= total; at += Math.max(1, Math.floor(total / points))) {
    if (phase === 'load') view.dispose();
    if (phase === 'restore') lose(view);
    fuse.left = at;
    if (phase === 'load') {
      view = mounts[mode]();
      outcome = watch(view);
    }
    const picture = await outcome();
    losses++;
    if (picture !== expected)
      wrong.push(`call ${at} of ${total}: ${picture.startsWith('stuck') ? picture : 'another picture'}`);
  }
  view.dispose();
  return { wrong, losses, pictureBytes: expected.length };
};

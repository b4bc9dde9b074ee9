// Shows scene modules side by side, each in a view of its own, under `revive` or `attach`.
import { attach, revive } from 'scenerevive/three';
import { WebGLRenderer } from 'three';

const defaultRenderer = ({ canvas }) => new WebGLRenderer({ canvas });
const nextFrame = () => new Promise(requestAnimationFrame);

// The inspector seam tells when a view has nothing left to copy.
const inspected = [];
globalThis[Symbol.for('scenerevive.inspector')] = { register: (view) => inspected.push(view), injected: () => true };

function underRevive(container, module, item) {
  const build = async (given) => {
    item.builds++;
    item.parts = { ...(await module.default(given)), renderer: given.renderer };
    return item.parts;
  };
  return revive({ container, createRenderer: module.createRenderer ?? defaultRenderer, build });
}

async function underAttach(container, module, item) {
  const canvas = container.appendChild(document.createElement('canvas'));
  const renderer = (module.createRenderer ?? defaultRenderer)({ canvas, quality: 'full' });
  renderer.setSize(container.clientWidth, container.clientHeight);
  item.builds++;
  const parts = await module.default({ renderer, quality: 'full', signal: new AbortController().signal });
  item.parts = { ...parts, renderer };
  const view = attach(renderer, { scene: parts.scene, camera: parts.camera });
  renderer.setAnimationLoop((time) =>
    parts.render ? parts.render(renderer, time) : renderer.render(parts.scene, parts.camera),
  );
  return view;
}

export async function showAll(modules, mode) {
  const items = [];
  for (const [name, module] of Object.entries(modules)) {
    const container = Object.assign(document.createElement('div'), { id: name });
    container.style.cssText = 'width:320px;height:240px;float:left';
    document.body.append(container);
    const item = { name, module, builds: 0, trail: [] };
    item.view = await (mode === 'revive' ? underRevive : underAttach)(container, module, item);
    inspected.at(-1).observe(({ state, cause, detail }) => item.trail.push([state, cause, detail].join(' ').trim()));
    await item.view.ready;
    items.push(item);
  }
  await nextFrame();
  for (const { module, parts } of items) await module.act?.(parts);
  for (const _ of [1, 2]) await nextFrame();
  globalThis.trail = { toString: () => items.map(({ name, trail }) => `\n${name}: ${trail.join(', ')}`).join('') };
  globalThis.gallery = {
    items,
    settled: () => inspected.every((view) => view.settled),
    epochs: () => items.map(({ view }) => view.epoch),
    backAfter: (epochs) =>
      items.every(({ view }, at) => view.epoch > epochs[at] && ['READY', 'FAILED'].includes(view.state)),
    lose() {
      for (const { parts } of items) parts.renderer.getContext().getExtension('WEBGL_lose_context').loseContext();
    },
    async moveCameras() {
      for (const { parts } of items) parts.camera.position.x += 0.4;
      for (const _ of [1, 2]) await nextFrame();
    },
    summary: () =>
      items.map(({ name, view, builds, parts }) => ({
        name,
        state: view.state,
        builds,
        glError: parts.renderer.getContext().getError(),
      })),
  };
}

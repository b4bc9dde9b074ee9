// The examples' blocks under either adapter, with what tests need to see and to hold back.
import { revive as reviveGl } from 'scenerevive/webgl2';
import { revive as reviveGpu } from 'scenerevive/webgpu';
import { draw2d, visualState } from '../../../examples/webgl2/blocks.js';
import { webgl2 } from '../../../examples/webgl2/recipe.js';
import { webgpu } from '../../../examples/webgpu/recipe.js';

/** Draws the blocks into a texture of the canvas's size, and copies that to the canvas. */
const offscreen = {
  attributes: { antialias: false },
  resources: webgl2.resources
    .add('texture', (gl) => {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, gl.drawingBufferWidth, gl.drawingBufferHeight);
      return texture;
    })
    .add('framebuffer', (gl, { texture }) => {
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      return framebuffer;
    }),
  draw(gl, made, timeMs) {
    const whole = [0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight];
    gl.bindFramebuffer(gl.FRAMEBUFFER, made.framebuffer);
    webgl2.draw(gl, made, timeMs);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(...whole, ...whole, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  },
};

/** Records each draw, and ends the table with a factory that waits for `gate`. A recovery's `state.load` does too. */
function observed(recipe) {
  return {
    ...recipe,
    state: { save: () => 0, load: () => globalThis.gate },
    resources: recipe.resources.add('gated', (api) =>
      globalThis.gate?.then(() => {
        globalThis.afterGate?.(api);
      }),
    ),
    draw(api, made, timeMs) {
      draws.push({ state: view.state, epoch: view.epoch, timeMs });
      globalThis.last = { api, made: { ...made } };
      recipe.draw(api, made, timeMs);
    },
  };
}

const recipes = { webgl2: observed(offscreen), webgpu: observed(webgpu), plain: observed(webgl2) };

function mount(kind, more = {}) {
  const place = more.canvas ? {} : { container: document.querySelector('#view') };
  globalThis.view = (kind === 'webgl2' ? reviveGl : reviveGpu)({ ...place, ...recipes[kind], ...visualState, ...more });
  view.on('quality', (quality) => qualities.push(quality));
  view.on('state', (state) => state === 'READY' && firstFrames.push(view.canvas.toDataURL()));
}

Object.assign(globalThis, {
  draws: [],
  qualities: [],
  firstFrames: [],
  recipes,
  offscreen,
  mount,
  chain: { webgl2: recipes.plain, canvas2d: draw2d },
  hold() {
    globalThis.gate = new Promise((resolve) => {
      globalThis.release = () => {
        globalThis.gate = undefined;
        resolve();
      };
    });
  },
  pass: (count) => new Promise((done) => requestAnimationFrame(() => done(count > 1 ? pass(count - 1) : undefined))),
});

// Compiled, never run. Each expected error is itself an error if it does not come.
import type { RootState } from '@react-three/fiber';
import type CameraControls from 'camera-controls';
import { attach } from 'scenerevive/guard';
import { attach as attachThree, revive as reviveThree } from 'scenerevive/three';
import { revive, table } from 'scenerevive/webgl2';
import { table as gpuTable, revive as reviveGpu } from 'scenerevive/webgpu';
import { PerspectiveCamera, Scene, WebGPURenderer } from 'three/webgpu';

const container = document.body;
const resources = table()
  .add('size', async () => 4)
  // @ts-expect-error the texture comes later
  .add('framebuffer', (_gl, { texture }) => texture)
  .add('texture', (gl, { size }) => ({ handle: gl.createTexture(), half: size / 2 }));

revive({ container, resources, draw: (gl, { texture }) => gl.lineWidth(texture.half) });
// @ts-expect-error there is no such resource
revive({ container, resources, draw: (_gl, { program }) => program });
// @ts-expect-error a handle is no factory
revive({ container, resources: { buffer: {} }, draw() {} });

revive({
  container,
  resources: { size: async (gl) => gl.drawingBufferWidth, half: (_gl, made: { size: number }) => made.size / 2 },
  draw: (gl, { size, half }) => gl.lineWidth(size + half),
});

reviveGpu({
  container,
  resources: gpuTable().add('buffer', ({ device }) => device.createBuffer({ size: 4, usage: 0 })),
  draw: ({ device }, { buffer }) => device.queue.writeBuffer(buffer, 0, new Uint8Array(4)),
  fallback: { webgl2: { resources, draw: (gl, { size }) => gl.lineWidth(size) } },
});

const view = reviveThree({
  container,
  createRenderer: ({ canvas }) => new WebGPURenderer({ canvas }),
  build: ({ renderer }) => ({
    scene: new Scene(),
    camera: new PerspectiveCamera(),
    dispose: () => renderer.backend,
  }),
});
view.renderer.isWebGPURenderer satisfies true;

// `load` gets what `save` returns, and the controls of camera-controls and React Three Fiber are accepted.
declare const controls: CameraControls;
declare const fiber: RootState;
const state = { save: () => ({ fabric: 'velvet' }), load: ({ fabric }: { fabric: string }) => fabric };
const build = () => ({ scene: new Scene(), camera: new PerspectiveCamera(), controls });
reviveThree({
  container,
  build,
  state: { save: state.save, load: ({ fabric }) => fabric.length },
  camera: { save: () => controls.toJSON(), load: (json) => controls.fromJSON(json) },
});
// @ts-expect-error a number is saved
reviveThree({ container, build, state: { save: () => 1, load: (saved) => saved.length } });
attachThree(fiber.gl, { scene: fiber.scene, camera: fiber.camera, controls: fiber.controls, state });
attachThree(fiber.gl, { scene: fiber.scene, camera: { save: () => 1, load: (zoom) => controls.zoomTo(zoom) } });
attach(fiber.gl.domElement, { camera: { save: () => [1], load: ([zoom]) => controls.zoomTo(zoom) } });
revive({ container, draw() {}, state: { save: () => 1, load: (saved) => saved.toFixed() } });

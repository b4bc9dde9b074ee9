// What `revive` needs of WebGPURenderer, known by its shape, so that no bundle gets three/webgpu unasked.

import type { RenderTarget } from 'three';
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { refuseSoftware } from '../../gpu/software-check.ts';
import type { AdapterHost } from '../../view/adapter.ts';

export interface NodeRenderer {
  backend: { device?: GPUDevice; parameters: { forceWebGL?: boolean; device?: GPUDevice } };
  domElement: HTMLCanvasElement;
  info: object;
  autoClear: boolean;
  autoClearColor: boolean;
  frameAutoUpdate?: boolean;
  init(): Promise<unknown>;
  getRenderTarget(): RenderTarget | null;
  updateFrame?(deltaSeconds: number): void;
  dispose(): unknown;
}

export function isNodeRenderer<Renderer extends object>(
  renderer: Renderer | undefined,
): renderer is Renderer & NodeRenderer {
  return renderer !== undefined && 'isWebGPURenderer' in renderer;
}

/** Takes an initialised renderer. On the WebGL back end there is no device, and the ledger does the rest. */
export function setUpNodeRenderer(host: AdapterHost, canvases: CanvasStack, renderer: NodeRenderer): void {
  const { device, parameters } = renderer.backend;
  // Its nodes follow the view's time, which leaves outages out.
  renderer.frameAutoUpdate = false;
  // chromium-114: without `adapterInfo` the rasteriser has no name, and passes.
  if (device) refuseSoftware(canvases, device.adapterInfo?.architecture ?? '');
  host.setFallback(device || parameters.forceWebGL ? undefined : 'webgl2', 'no-context', 'no WebGPU adapter');
}

/** Has `listener` hear each call of a method first. The method then runs on `receiver()`. */
export function beforeCall<Args extends unknown[]>(
  owner: object,
  name: string,
  listener: (...args: Args) => void,
  receiver: () => object = () => owner,
): void {
  const method = Reflect.get(owner, name);
  if (typeof method !== 'function') return;
  Reflect.set(owner, name, (...args: Args) => {
    listener(...args);
    return method.apply(receiver(), args);
  });
}

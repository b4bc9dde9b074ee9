// What `revive` needs of WebGPURenderer, known by its shape, so that no bundle gets three/webgpu unasked.

import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { DeviceMonitor } from '../../gpu/device-monitor.ts';
import { refuseSoftware } from '../../gpu/software-check.ts';
import type { AdapterHost } from '../../view/adapter.ts';

export interface NodeRenderer {
  backend: { device?: GPUDevice; parameters: { forceWebGL?: boolean } };
  frameAutoUpdate?: boolean;
  init(): Promise<unknown>;
  updateFrame?(deltaSeconds: number): void;
}

export function isNodeRenderer(renderer: object | undefined): renderer is NodeRenderer {
  return renderer !== undefined && 'isWebGPURenderer' in renderer;
}

/** Takes an initialised renderer. On the WebGL back end there is no device, and the ledger does the rest. */
export function setUpNodeRenderer(
  host: AdapterHost,
  canvases: CanvasStack,
  renderer: NodeRenderer,
): DeviceMonitor | undefined {
  const { device, parameters } = renderer.backend;
  // Its nodes follow the view's time, which leaves outages out.
  renderer.frameAutoUpdate = false;
  // chromium-114: without `adapterInfo` the rasteriser has no name, and passes.
  if (device) refuseSoftware(canvases, device.adapterInfo?.architecture ?? '');
  host.setFallback(device || parameters.forceWebGL ? undefined : 'webgl2', 'no-context', 'no WebGPU adapter');
  return device && new DeviceMonitor(host, device);
}

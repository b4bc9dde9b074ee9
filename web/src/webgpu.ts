import type { Backend } from './adapters/raw/backend.ts';
import { Canvas2DBackend, type Draw2D } from './adapters/raw/canvas2d-backend.ts';
import { checkFallback, startView } from './adapters/raw/raw-view.ts';
import { type Factories, type Resources, Table } from './adapters/raw/table.ts';
import type { Placement, RawOptions, RawView } from './adapters/raw/types.ts';
import { WebGL2Backend, type WebGL2Recipe } from './adapters/raw/webgl2-backend.ts';
import { type Gpu, WebGPUBackend, type WebGPURecipe } from './adapters/raw/webgpu-backend.ts';

export { type Factory, type MadeBy, once, type Table } from './adapters/raw/table.ts';
export type { AppState, Cause, Change, Frameloop, Quality, State, View, ViewOptions } from './view/types.ts';
export type { Draw2D, Gpu, RawView, WebGL2Recipe, WebGPURecipe };

type Gl = WebGL2RenderingContext;

export interface WebGPUOptions<
  Given extends Resources<Gpu>,
  GivenGl extends Resources<Gl>,
  Saved = unknown,
  Pose = unknown,
> extends RawOptions<Saved, Pose>,
    WebGPURecipe<Given> {
  /** Tried in this order where WebGPU is not to be had. */
  fallback?: { webgl2?: WebGL2Recipe<GivenGl>; canvas2d?: Draw2D };
}

/** A WebGPU view that is made again from its table, on a new device, after a loss. */
export function revive<
  Given extends Resources<Gpu> = Factories<Gpu>,
  GivenGl extends Resources<Gl> = Factories<Gl>,
  Saved = unknown,
  Pose = unknown,
>(options: WebGPUOptions<Given, GivenGl, Saved, Pose> & Placement): RawView {
  const backends: Backend[] = [new WebGPUBackend(options)];
  checkFallback(options.fallback, ['webgl2', 'canvas2d']);
  if (options.fallback?.webgl2) backends.push(new WebGL2Backend(options.fallback.webgl2));
  if (options.fallback?.canvas2d) backends.push(new Canvas2DBackend(options.fallback.canvas2d));
  return startView('webgpu', options, backends);
}

/** An empty table to `add` factories to. */
export function table(): Table<Gpu, object> {
  return new Table();
}

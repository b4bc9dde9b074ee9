import type { Backend } from './adapters/raw/backend.ts';
import { Canvas2DBackend, type Draw2D } from './adapters/raw/canvas2d-backend.ts';
import { checkFallback, startView } from './adapters/raw/raw-view.ts';
import { type Factories, type Resources, Table } from './adapters/raw/table.ts';
import type { Placement, RawOptions, RawView } from './adapters/raw/types.ts';
import { WebGL2Backend, type WebGL2Recipe } from './adapters/raw/webgl2-backend.ts';

export { type Factory, type MadeBy, once, type Table } from './adapters/raw/table.ts';
export type { AppState, Cause, Change, Frameloop, Quality, State, View, ViewOptions } from './view/types.ts';
export type { Draw2D, RawView, WebGL2Recipe };

type Gl = WebGL2RenderingContext;

export interface WebGL2Options<Given extends Resources<Gl>, Saved = unknown, Pose = unknown>
  extends RawOptions<Saved, Pose>,
    WebGL2Recipe<Given> {
  fallback?: { canvas2d?: Draw2D };
}

/** A WebGL 2 view on the ledger. Its table runs again only for what the ledger cannot restore. */
export function revive<Given extends Resources<Gl> = Factories<Gl>, Saved = unknown, Pose = unknown>(
  options: WebGL2Options<Given, Saved, Pose> & Placement,
): RawView {
  const backends: Backend[] = [new WebGL2Backend(options)];
  checkFallback(options.fallback, ['canvas2d']);
  if (options.fallback?.canvas2d) backends.push(new Canvas2DBackend(options.fallback.canvas2d));
  return startView('webgl2', options, backends);
}

/** An empty table to `add` factories to. */
export function table(): Table<Gl, object> {
  return new Table();
}

import type { AnimationMixer, Camera, EventDispatcher, Object3D, Vector3, WebGLRenderer } from 'three';
import type { AppState, Frameloop, Quality, View, ViewOptions } from '../../view/types.ts';
import type { ExternalOptions } from '../attach.ts';
import type { Assets } from './assets.ts';

/** WebGLRenderer or WebGPURenderer. */
export interface AnyRenderer {
  setDrawingBufferSize(width: number, height: number, pixelRatio: number): void;
}

/** OrbitControls, or anything of that shape. */
export interface Controls {
  target?: Vector3;
  enableDamping?: boolean;
  autoRotate?: boolean;
  update?(deltaSeconds?: number): unknown;
  dispose?(): void;
  addEventListener?(type: 'change', listener: () => void): void;
  removeEventListener?(type: 'change', listener: () => void): void;
}

/** The `camera-controls` package, which is also drei's `CameraControls`. */
export interface CameraControls {
  getPosition(out: Vector3, receiveEndValue?: boolean): Vector3;
  getTarget(out: Vector3, receiveEndValue?: boolean): Vector3;
  getFocalOffset(out: Vector3, receiveEndValue?: boolean): Vector3;
  setLookAt(x: number, y: number, z: number, atX: number, atY: number, atZ: number, transition?: boolean): unknown;
  setFocalOffset(x: number, y: number, z: number, transition?: boolean): unknown;
  zoomTo(zoom: number, transition?: boolean): unknown;
  updateCameraUp(): void;
  update(deltaSeconds: number): unknown;
}

/** A camera as the checkpoint holds it. */
export interface CameraPose {
  position: number[];
  /** Absent while camera-controls is on its way to `position`. */
  quaternion?: number[];
  up?: number[];
  /** The controls' pivot. */
  target?: number[];
  focalOffset?: number[];
  zoom?: number;
  fov?: number;
}

export interface SceneParts {
  scene: Object3D;
  camera: Camera;
  /** React Three Fiber knows its controls only as an `EventDispatcher`. */
  controls?: Controls | CameraControls | EventDispatcher | null;
  /** Shows a selection. It runs again at each recovery, so it must not act on it. */
  select?(id: string | null, object: Object3D | null): unknown;
}

export interface Built<Renderer = WebGLRenderer> extends SceneParts {
  /** Replaces the plain draw. `timeMs` leaves out outages and hidden time. */
  render?(renderer: Renderer, timeMs: number): void;
  /** Runs once the renderer has its new size, in CSS pixels. Without it, a perspective camera's aspect follows. */
  resize?(width: number, height: number, pixelRatio: number): void;
  /** Advanced by the view's time before each frame. */
  mixer?: AnimationMixer;
  /** Frees what the scene does not hold, such as a composer. */
  dispose?(): void;
}

export interface BuildContext<Renderer = WebGLRenderer> {
  renderer: Renderer;
  assets: Assets;
  /** Aborts when this build's result is discarded. */
  signal: AbortSignal;
  quality: Quality;
}

export interface ReviveOptions<Renderer = WebGLRenderer, Saved = unknown, Pose = unknown> extends ViewOptions<Saved> {
  /** The view fills it. */
  container: HTMLElement;
  /** A WebGLRenderer, or a WebGPURenderer, whose `init` is awaited for it. */
  createRenderer?(context: { canvas: HTMLCanvasElement; quality: Quality }): Renderer | Promise<Renderer>;
  build(context: BuildContext<Renderer>): Built<Renderer> | Promise<Built<Renderer>>;
  /** Saved in place of the pose of the camera that `build` returns. JSON of at most 4 KiB. */
  camera?: AppState<Pose>;
  frameloop?: Frameloop;
  /** The page's budget for copies kept in memory. */
  budgetBytes?: number;
  maxPixelRatio?: number;
}

export interface AttachOptions<Saved = unknown, Pose = unknown>
  extends ExternalOptions<Saved>,
    Omit<SceneParts, 'camera'> {
  /** The camera whose pose is saved, or the app's own way to save it, as JSON of at most 4 KiB. */
  camera: Camera | AppState<Pose>;
}

export interface ThreeView<Renderer = WebGLRenderer> extends View {
  /** The same object across recoveries, until `build` runs again. Undefined until there is a context. */
  readonly renderer: Renderer;
  /** An id for `select` that holds across builds, even where names are missing or repeated. */
  idOf(object: Object3D): string;
  find(id: string): Object3D | null;
}

export interface RevivedView<Renderer = WebGLRenderer> extends ThreeView<Renderer> {
  /** Runs `build` again at another quality. */
  setQuality(quality: Quality): void;
}

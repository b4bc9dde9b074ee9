// The three.js app that runs one workload, in its own loop or in `revive`'s.
import { OrthographicCamera, Scene, WebGLRenderer } from 'three';
import { WORKLOADS, type WorkloadName } from './kinds.ts';

/** The page's side of a trial, as `window.workload`. */
interface Progress {
  frames: number;
  /** Resolves after the first few frames, in which shaders are compiled. */
  running: Promise<void>;
  view?: { state: string };
}

declare global {
  var workload: Progress;
}

export interface WorkloadApp {
  scene: Scene;
  camera: OrthographicCamera;
  render(): void;
}

const START_FRAMES = 5;
const {
  width,
  height,
  workload: name,
  size,
  webgl,
} = job as typeof job & { workload: WorkloadName; size: number; webgl?: string };

let onRunning = (): void => {};
const running = new Promise<void>((resolve) => {
  onRunning = resolve;
});
globalThis.workload = { frames: 0, running };

export const container = document.getElementById('view') as HTMLElement;
Object.assign(container.style, { width: `${width}px`, height: `${height}px` });

export function createRenderer({ canvas }: { canvas: HTMLCanvasElement }): WebGLRenderer {
  const context = (webgl === '1' && canvas.getContext('webgl', { alpha: false, antialias: false })) || undefined;
  return new WebGLRenderer({ canvas, context });
}

export async function build({ renderer }: { renderer: WebGLRenderer }): Promise<WorkloadApp> {
  const scene = new Scene();
  const camera = new OrthographicCamera(-1, 1, 1, -1, -1, 1);
  const update = await WORKLOADS[name].start({ renderer, scene, camera, size });
  function render(): void {
    update(workload.frames);
    renderer.render(scene, camera);
    if (++workload.frames === START_FRAMES) onRunning();
  }
  return { scene, camera, render };
}

export async function startOwnLoop(): Promise<WorkloadApp & { renderer: WebGLRenderer }> {
  const renderer = createRenderer({ canvas: container.appendChild(document.createElement('canvas')) });
  renderer.setSize(width, height);
  const app = await build({ renderer });
  renderer.setAnimationLoop(app.render);
  return { ...app, renderer };
}

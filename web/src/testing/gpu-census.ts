import { GL_KINDS } from '../gpu/gl-kinds.ts';
import { Signal, spy } from './spy.ts';

export type Gl = WebGLRenderingContext | WebGL2RenderingContext;
export type GpuContext = Gl | GPUDevice;

/** A context from its creation, or its restoration in place, to its loss. */
export class Life {
  /** By kind. After the loss, what there was at that moment. */
  readonly objects = new Map<string, number>();
  /** The browser has announced the loss. */
  ended = false;
  drawsAfterEnd = 0;
  /** Calls on a later context that named one of this life's objects. */
  staleUses = 0;
  private readonly context: WeakRef<GpuContext>;

  constructor(context: GpuContext) {
    this.context = new WeakRef(context);
  }

  get alive(): boolean {
    const context = this.context.deref();
    return !this.ended && context !== undefined && !(isGl(context) && context.isContextLost());
  }

  get total(): number {
    return [...this.objects.values()].reduce((sum, count) => sum + count, 0);
  }

  count(kind: string, change: number): void {
    if (!this.ended) this.objects.set(kind, (this.objects.get(kind) ?? 0) + change);
  }
}

const GL_MAKERS = [...GL_KINDS.map((kind) => `create${kind}`), 'fenceSync'];
const GL_DELETERS = [...GL_KINDS, 'Sync'].map((kind) => `delete${kind}`);
const GL_USERS = [
  'bindBuffer',
  'bindTexture',
  'bindFramebuffer',
  'bindRenderbuffer',
  'bindVertexArray',
  'bindSampler',
  'useProgram',
];
const GL_DRAWS = [
  'clear',
  'drawArrays',
  'drawElements',
  'drawArraysInstanced',
  'drawElementsInstanced',
  'drawRangeElements',
];
const GL_UPLOADS = [
  'bufferData',
  'texImage2D',
  'texImage3D',
  'texStorage2D',
  'texStorage3D',
  'compressedTexImage2D',
  'linkProgram',
];
const GPU_MAKERS = ['createBuffer', 'createTexture', 'createQuerySet'];

export function isGl(context: GpuContext): context is Gl {
  return 'isContextLost' in context;
}

/** Counts GPU objects at the browser's own methods, below the engine and the ledger, and holds none of them. */
export class GpuCensus {
  readonly uploaded = new Signal<GpuContext>();
  /** The event is absent for a WebGPU device. */
  readonly lost = new Signal<{ life: Life; event?: Event }>();
  private readonly current = new WeakMap<object, Life>();
  private readonly canvases = new WeakMap<EventTarget, Life>();
  private readonly handles = new WeakMap<object, { life: Life; kind: string }>();
  private readonly lives = new Set<Life>();
  private readonly listen = EventTarget.prototype.addEventListener;

  constructor() {
    this.watchGl(globalThis.WebGLRenderingContext?.prototype);
    this.watchGl(globalThis.WebGL2RenderingContext?.prototype);
    this.watchWebGpu();
    // On the window as well as on each canvas: a page may keep the event from a canvas's listeners.
    this.listen.call(window, 'webglcontextlost', this.onLost, true);
  }

  /** The life that a context is in, or last was in. */
  lifeOf(context: GpuContext): Life {
    const known = this.current.get(context);
    const restoredInPlace = known?.ended && isGl(context) && !context.isContextLost();
    return known && !restoredInPlace ? known : this.begin(context);
  }

  living(): Life[] {
    return [...this.lives].filter((life) => life.alive);
  }

  private begin(context: GpuContext): Life {
    const life = new Life(context);
    this.current.set(context, life);
    this.lives.add(life);
    if (isGl(context)) {
      this.canvases.set(context.canvas, life);
      this.listen.call(context.canvas, 'webglcontextlost', this.onLost, true);
    } else {
      void context.lost.then(() => this.end(life));
    }
    return life;
  }

  private readonly onLost = (event: Event): void => {
    const life = event.isTrusted && event.target && this.canvases.get(event.target);
    if (life && !life.ended) this.end(life, event);
  };

  private end(life: Life, event?: Event): void {
    life.ended = true;
    this.lives.delete(life);
    this.lost.emit({ life, event });
  }

  private watchGl(prototype: Gl | undefined): void {
    spy(prototype, GL_MAKERS, (gl, _, handle, name) => this.made(gl, handle, name));
    spy(prototype, GL_DELETERS, (_, [handle]) => this.freed(handle));
    spy(prototype, GL_UPLOADS, (gl) => this.uploaded.emit(gl));
    spy(prototype, GL_DRAWS, (gl) => this.drew(gl));
    spy(prototype, GL_USERS, (gl, args) => {
      const life = this.handles.get(args.at(-1) as object)?.life;
      if (life?.ended && !gl.isContextLost()) life.staleUses++;
    });
  }

  private watchWebGpu(): void {
    const device = globalThis.GPUDevice?.prototype;
    spy(device, GPU_MAKERS, (self, _, handle, name) => this.made(self, handle, name));
    spy(device, [...GPU_MAKERS, 'createShaderModule'], (self) => this.uploaded.emit(self));
    spy(device, ['createCommandEncoder'], (self) => this.drew(self));
    for (const type of [globalThis.GPUBuffer, globalThis.GPUTexture, globalThis.GPUQuerySet]) {
      spy(type?.prototype, ['destroy'], (handle) => this.freed(handle));
    }
  }

  private made(context: GpuContext, handle: unknown, method: string): void {
    if (!handle) return;
    const life = this.lifeOf(context);
    const kind = method.replace(/^(create|fence)/, '').toLowerCase();
    this.handles.set(handle, { life, kind });
    life.count(kind, 1);
  }

  private freed(handle: unknown): void {
    const record = this.handles.get(handle as object);
    record?.life.count(record.kind, -1);
    this.handles.delete(handle as object);
  }

  private drew(context: GpuContext): void {
    const life = this.lifeOf(context);
    if (life.ended) life.drawsAfterEnd++;
  }
}

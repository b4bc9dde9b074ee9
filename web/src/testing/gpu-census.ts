import { Emitter, spy } from './spy.ts';

export type Gl = WebGLRenderingContext | WebGL2RenderingContext;
export type GpuContext = Gl | GPUDevice;

const TEXTURE0 = 0x84c0;

/** A buffer, a texture or the like that has been created and not deleted. */
export interface GpuObject {
  kind: string;
  handle: WeakRef<object>;
  lifetime: ContextLifetime;
  /** It has been attached to a program or a framebuffer. */
  attached?: boolean;
}

/** A context from its creation, or its restoration in place, to its loss. */
export class ContextLifetime {
  /** After the loss, what there was at that moment. */
  readonly objects = new Set<GpuObject>();
  /** The browser has announced the loss. */
  ended = false;
  drawsAfterEnd = 0;
  /** Calls on a later context that named one of this lifetime's objects. */
  staleUses = 0;
  /** The last object that was bound to each binding point. */
  readonly bindings = new Map<string, GpuObject | undefined>();
  textureUnit: unknown = TEXTURE0;
  private readonly context: WeakRef<GpuContext>;

  constructor(context: GpuContext) {
    this.context = new WeakRef(context);
  }

  get alive(): boolean {
    const context = this.context.deref();
    return !this.ended && context !== undefined && !(isGl(context) && context.isContextLost());
  }

  ofKind(...kinds: string[]): GpuObject[] {
    return [...this.objects].filter(({ kind }) => kinds.includes(kind));
  }

  /**
   * After a garbage collection, the objects that a script still holds. A lost context keeps what was bound or attached,
   * so those tell nothing. Nor do the handles of an engine that has had its own context restored.
   */
  retained(): GpuObject[] {
    const context = this.context.deref();
    if (context && !(isGl(context) && context.isContextLost())) return [];
    const bound = new Set(this.bindings.values());
    return this.ofKind(...TRACED_KINDS).filter((it) => it.handle.deref() && !it.attached && !bound.has(it));
  }
}

const GL_KINDS = [
  'Buffer',
  'Texture',
  'Framebuffer',
  'Renderbuffer',
  'Program',
  'Shader',
  'VertexArray',
  'Sampler',
  'Query',
  'TransformFeedback',
];
const GL_CREATORS = [...GL_KINDS.map((kind) => `create${kind}`), 'fenceSync'];
const GL_DELETERS = [...GL_KINDS, 'Sync'].map((kind) => `delete${kind}`);
const GL_BINDS = [
  'bindBuffer',
  'bindTexture',
  'bindFramebuffer',
  'bindRenderbuffer',
  'bindVertexArray',
  'bindSampler',
  'useProgram',
];
const GL_ATTACHERS = ['attachShader', 'framebufferTexture2D', 'framebufferTextureLayer', 'framebufferRenderbuffer'];
/** The kinds for which the census knows every way in which a context holds them. */
const TRACED_KINDS = ['texture', 'renderbuffer', 'framebuffer', 'vertexarray', 'sampler', 'program', 'shader'];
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
const GPU_CREATORS = ['createBuffer', 'createTexture', 'createQuerySet'];

export function isGl(context: GpuContext): context is Gl {
  return 'isContextLost' in context;
}

export function spyOnUploads(onUpload: (context: GpuContext) => void): void {
  spy<Gl>(globalThis.WebGLRenderingContext?.prototype, GL_UPLOADS, onUpload);
  spy<Gl>(globalThis.WebGL2RenderingContext?.prototype, GL_UPLOADS, onUpload);
  spy(globalThis.GPUDevice?.prototype, [...GPU_CREATORS, 'createShaderModule'], onUpload);
}

/** Counts GPU objects at the browser's own methods, below the engine and the ledger, and holds none of them. */
export class GpuCensus {
  readonly uploaded = new Emitter<GpuContext>();
  /** The event is absent for a WebGPU device. */
  readonly lost = new Emitter<{ lifetime: ContextLifetime; event?: Event }>();
  /** Draw calls on living contexts since the document began. */
  draws = 0;
  private readonly current = new WeakMap<object, ContextLifetime>();
  private readonly canvases = new WeakMap<EventTarget, ContextLifetime>();
  private readonly handles = new WeakMap<object, GpuObject>();
  private readonly lifetimes = new Set<ContextLifetime>();
  private readonly listen = EventTarget.prototype.addEventListener;

  constructor() {
    this.watchGl(globalThis.WebGLRenderingContext?.prototype);
    this.watchGl(globalThis.WebGL2RenderingContext?.prototype);
    this.watchWebGpu();
    spyOnUploads((context) => this.uploaded.emit(context));
    // On the window as well as on each canvas: a page may keep the event from a canvas's listeners.
    this.listen.call(window, 'webglcontextlost', this.onLost, true);
  }

  /** The lifetime that a context is in, or last was in. */
  lifetimeOf(context: GpuContext): ContextLifetime {
    const known = this.current.get(context);
    const restoredInPlace = known?.ended && isGl(context) && !context.isContextLost();
    return known && !restoredInPlace ? known : this.begin(context);
  }

  living(): ContextLifetime[] {
    return [...this.lifetimes].filter((lifetime) => lifetime.alive);
  }

  private begin(context: GpuContext): ContextLifetime {
    const lifetime = new ContextLifetime(context);
    this.current.set(context, lifetime);
    this.lifetimes.add(lifetime);
    if (isGl(context)) {
      this.canvases.set(context.canvas, lifetime);
      this.listen.call(context.canvas, 'webglcontextlost', this.onLost, true);
    } else {
      void context.lost.then(() => this.end(lifetime));
    }
    return lifetime;
  }

  private readonly onLost = (event: Event): void => {
    const lifetime = event.isTrusted && event.target && this.canvases.get(event.target);
    if (lifetime && !lifetime.ended) this.end(lifetime, event);
  };

  private end(lifetime: ContextLifetime, event?: Event): void {
    lifetime.ended = true;
    this.lifetimes.delete(lifetime);
    this.lost.emit({ lifetime, event });
  }

  private watchGl(prototype: Gl | undefined): void {
    spy(prototype, GL_CREATORS, (gl, _, handle, name) => this.made(gl, handle, name));
    spy(prototype, GL_DELETERS, (_, [handle]) => this.freed(handle));
    spy(prototype, GL_DRAWS, (gl) => this.drew(gl));
    spy(prototype, GL_BINDS, (gl, args, _, name) => this.bound(gl, name, args));
    spy(prototype, ['activeTexture'], (gl, [unit]) => {
      this.lifetimeOf(gl).textureUnit = unit;
    });
    spy(prototype, GL_ATTACHERS, (_, args) => {
      for (const arg of args) {
        const object = this.handles.get(arg as object);
        if (object && object.kind !== 'program') object.attached = true;
      }
    });
  }

  private watchWebGpu(): void {
    const device = globalThis.GPUDevice?.prototype;
    spy(device, GPU_CREATORS, (self, _, handle, name) => this.made(self, handle, name));
    spy(device, ['createCommandEncoder'], (self) => this.drew(self));
    for (const type of [globalThis.GPUBuffer, globalThis.GPUTexture, globalThis.GPUQuerySet]) {
      spy(type?.prototype, ['destroy'], (handle) => this.freed(handle));
    }
  }

  private made(context: GpuContext, handle: unknown, method: string): void {
    if (!handle) return;
    const lifetime = this.lifetimeOf(context);
    const kind = method.replace(/^(create|fence)/, '').toLowerCase();
    const object = { kind, handle: new WeakRef(handle), lifetime };
    this.handles.set(handle, object);
    if (!lifetime.ended) lifetime.objects.add(object);
  }

  private bound(gl: Gl, method: string, args: unknown[]): void {
    if (gl.isContextLost()) return;
    const object = this.handles.get(args.at(-1) as object);
    const lifetime = this.lifetimeOf(gl);
    const point = `${method} ${args.length > 1 ? args[0] : ''} ${method === 'bindTexture' ? lifetime.textureUnit : ''}`;
    if (object?.lifetime.ended) object.lifetime.staleUses++;
    else lifetime.bindings.set(point, object);
  }

  private freed(handle: unknown): void {
    const object = this.handles.get(handle as object);
    if (object && !object.lifetime.ended) object.lifetime.objects.delete(object);
    this.handles.delete(handle as object);
  }

  private drew(context: GpuContext): void {
    const lifetime = this.lifetimeOf(context);
    if (lifetime.ended) lifetime.drawsAfterEnd++;
    else this.draws++;
  }
}

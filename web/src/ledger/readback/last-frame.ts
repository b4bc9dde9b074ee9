import type { Retained } from '../memory/retained.ts';
import { Blitter } from '../replay/blitter.ts';
import { bindSubresource, EXACT_SAMPLING } from '../replay/pixels.ts';
import { type Replay, withSavedState } from '../replay/replay.ts';
import type { CurrentContext } from '../state/context.ts';
import { Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { Texture } from '../state/texture.ts';
import type { ReadbackQueue } from '../tracking/readback-queue.ts';
import { contentOf } from '../tracking/records.ts';
import type { RenderTargets } from '../tracking/render-targets.ts';
import { Step } from '../tracking/step.ts';
import { GL } from '../webgl/gl.ts';
import { area } from '../webgl/rect.ts';
import { startReading } from './read-pixels.ts';
import type { Read, Reader } from './reader.ts';

/** The canvas is at rest after this long, or once it has missed its turn at a slower rate. */
const REST_MS = 100;
const MISSED_TURNS = 2.5;
/** Frames that are further apart than this have no rate. */
const PAUSE_MS = 1000;
/** Frames that go on for longer are a loop, which will draw the next one by itself. */
const BURST_MAX_MS = 30_000;
/** Runs of calls that follow one another so closely reach the screen together. */
const SAME_PICTURE_MS = 4;

/**
 * Keeps the last frame of a page that cannot be asked for another. The browser clears a canvas once it has shown it,
 * and any frame may be the last, so each is copied on the GPU. At rest that copy is read back, as the content of
 * `state.drawingBuffer`. A frame in an outage, and the first after a rest, are recorded as a recipe too.
 */
export class LastFrame {
  private readonly texture = Object.assign(new Texture(), { target: GL.TEXTURE_2D });
  /** What the texture holds, if that is the last frame. */
  private copy: Subresource | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private reading: AbortController | null = null;
  private burstBeganAt = 0;
  private drawnAt = -Infinity;
  private restMs = REST_MS;
  /** We have drawn on the canvas, where the app expects to find it cleared. */
  private repeated = false;
  /** A restore has put the frame on the canvas in this task. */
  private justRestored = false;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly targets: RenderTargets,
    private readonly queue: ReadbackQueue,
    private readonly reader: Reader,
    private readonly wanted: () => boolean,
  ) {}

  get kept(): boolean {
    return this.targets.preserved || this.copy !== null || this.recorded;
  }

  /** Only the GPU has the last frame. */
  get unsaved(): boolean {
    return this.copy !== null && !this.recorded && this.wanted();
  }

  /** No read-back is due, but in a burst that has yet to show whether it ends. */
  get settled(): boolean {
    return !this.reading && (this.timer === undefined || this.drawnAt - this.burstBeganAt > PAUSE_MS);
  }

  get retained(): Retained {
    return { bytes: this.copy ? area(this.copy) * 4 : 0, intact: () => true };
  }

  /** Call before a frame's first draw to the canvas. */
  begin(): void {
    const { context, state, targets } = this;
    if (targets.preserved) return;
    if (this.repeated)
      this.onCanvas(({ gl }) => gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT));
    this.repeated = this.justRestored = false;
    this.reading?.abort();
    this.reading = null;
    const now = performance.now();
    const rested = this.timer === undefined;
    if (rested) this.burstBeganAt = now;
    const goesOn = now - this.drawnAt < SAME_PICTURE_MS && targets.recordsCanvas;
    const records = goesOn || (context.adopted && (rested || context.inOutage) && this.isKeeping(now));
    if (!goesOn) state.drawingBuffer = records ? this.canvasImage() : null;
    // The browser may or may not have cleared the canvas since so recent a run. Only a clear of the app's settles that.
    if (!goesOn && state.drawingBuffer && now - this.drawnAt < REST_MS) contentOf(state.drawingBuffer).dirtied();
    targets.recordCanvas(records);
  }

  /** Call at the end of a frame that drew to the canvas. */
  end(): void {
    if (this.targets.preserved) return;
    const now = performance.now();
    const gapMs = now - this.drawnAt;
    this.restMs = Math.max(REST_MS, gapMs < PAUSE_MS ? MISSED_TURNS * gapMs : 0);
    this.drawnAt = now;
    // By the time of a read-back the browser has cleared the canvas.
    if (this.state.drawingBuffer) this.queue.cancel(this.state.drawingBuffer);
    if (this.isKeeping(now)) this.capture();
    else this.dropCopy();
    this.timer ??= setTimeout(this.awaitRest, this.restMs);
  }

  /** Puts the last frame on the canvas again, where it can be read until the task ends. False if it is not known. */
  repeat(): boolean {
    const { context, copy, state } = this;
    if (context.inOutage) return false;
    if (this.targets.preserved) return state.drawingBuffer !== null && contentOf(state.drawingBuffer).state !== 'lost';
    if (this.justRestored) return true;
    // A deleted program would not survive being set aside, and the draw would count in a query.
    if (!copy || !this.fitsCanvas(copy) || state.bindings.program?.deleted || state.bindings.queries.size) return false;
    this.repeated = true;
    return this.onCanvas((replay) => {
      replay.gl.bindTexture(GL.TEXTURE_2D, this.texture.real);
      Blitter.of(replay).draw('colour', copy.width, copy.height);
      return !Blitter.of(replay).failed;
    });
  }

  /** Reads the copy back, if that is due or has not been done. */
  async read(blocking = false): Promise<void> {
    const { context, copy, state } = this;
    const isRead = state.drawingBuffer && contentOf(state.drawingBuffer).head?.command.kind === 'pixels';
    if (!copy || isRead || !context.adopted || context.inOutage || !this.wanted()) return;
    this.reading?.abort();
    const reading = new AbortController();
    this.reading = reading;
    const start = (replay: Replay): Read[] => {
      const pixels = startReading(replay, copy);
      const subresource = new Subresource(null, copy);
      const arrive: Read['arrive'] = (bands) => {
        contentOf(subresource).uploaded(new Step({ kind: 'pixels', subresource, pixels: { ...pixels, bands } }));
        state.drawingBuffer = subresource;
        this.targets.recordCanvas(false);
      };
      return [{ readbacks: pixels.bands, arrive }];
    };
    await this.reader.read(start, reading.signal, blocking);
    if (this.reading === reading) this.reading = null;
  }

  /** Call when the context goes. */
  suspend(): void {
    this.reading?.abort();
    this.reading = this.copy = this.texture.real = null;
    this.repeated = this.justRestored = false;
  }

  /** Call before a restore. A canvas that was resized since its last frame has no picture. */
  prepareRestore(): void {
    const { state, targets } = this;
    if (state.drawingBuffer) targets.followCanvasSize();
    if (!targets.preserved && state.drawingBuffer && !this.fitsCanvas(state.drawingBuffer)) state.drawingBuffer = null;
  }

  /** Call in the task in which a restore ends. */
  restored(): void {
    if (this.targets.preserved) return;
    this.targets.recordCanvas(false);
    if (!this.recorded) {
      this.state.drawingBuffer = null;
      return;
    }
    this.capture();
    this.repeated = this.justRestored = true;
    setTimeout(() => {
      this.justRestored = false;
    });
    this.timer ??= setTimeout(this.awaitRest, this.restMs);
  }

  private get recorded(): boolean {
    const { drawingBuffer } = this.state;
    return drawingBuffer !== null && contentOf(drawingBuffer).reproducible;
  }

  private readonly awaitRest = (): void => {
    const leftMs = this.drawnAt + this.restMs - performance.now();
    this.timer = leftMs > 1 ? setTimeout(this.awaitRest, leftMs) : undefined;
    if (this.timer === undefined) void this.read();
  };

  private isKeeping(now: number): boolean {
    return now - this.burstBeganAt < BURST_MAX_MS && this.wanted();
  }

  private fitsCanvas(image: Subresource): boolean {
    const { width, height } = this.context.drawingBufferSize;
    return image.width === width && image.height === height;
  }

  private canvasImage(texture: Texture | null = null): Subresource {
    const { width, height } = this.context.drawingBufferSize;
    return new Subresource(texture, { level: 0, width, height, internalFormat: GL.RGBA8 });
  }

  private capture(): void {
    const { context, state, texture } = this;
    const { gl } = context;
    if (context.suspended || gl.isContextLost() || state.bindings.canvas.state.readBuffer !== GL.BACK) {
      this.copy = null;
      return;
    }
    const { width, height } = this.copy && this.fitsCanvas(this.copy) ? this.copy : this.allocate();
    const { drawFramebuffer, readFramebuffer } = state.bindings;
    if (!readFramebuffer.isCanvas) gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.bindTexture(GL.TEXTURE_2D, texture.real);
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, width, height);
    gl.bindTexture(GL.TEXTURE_2D, state.bindings.texture(GL.TEXTURE_2D)?.real ?? null);
    if (readFramebuffer.isCanvas) return;
    gl.bindFramebuffer(GL.FRAMEBUFFER, drawFramebuffer.real);
    if (readFramebuffer !== drawFramebuffer) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, readFramebuffer.real);
  }

  private allocate(): Subresource {
    const { context, texture } = this;
    const { gl } = context;
    const copy = this.canvasImage(texture);
    const format = context.attributes?.alpha ? GL.RGBA : GL.RGB;
    texture.real ??= gl.createTexture();
    withSavedState(gl, this.state, (replay) => {
      gl.bindTexture(GL.TEXTURE_2D, texture.real);
      gl.texImage2D(GL.TEXTURE_2D, 0, format, copy.width, copy.height, 0, format, GL.UNSIGNED_BYTE, null);
      for (const [name, value] of EXACT_SAMPLING) gl.texParameteri(GL.TEXTURE_2D, name, value);
      // Until a texture has been used, ANGLE keeps each copy into it in memory of its own.
      bindSubresource(replay, GL.FRAMEBUFFER, copy);
      gl.clear(GL.COLOR_BUFFER_BIT);
    });
    this.copy = copy;
    return copy;
  }

  /** Frees the texture's memory. An empty one stays, so that a count of the context's objects is steady. */
  private dropCopy(): void {
    if (!this.copy) return;
    this.copy = null;
    this.context.gl.deleteTexture(this.texture.real);
    this.texture.real = this.context.gl.createTexture();
  }

  private onCanvas<T>(work: (replay: Replay) => T): T {
    return withSavedState(this.context.gl, this.state, (replay) => {
      replay.gl.bindFramebuffer(GL.FRAMEBUFFER, null);
      return work(replay);
    });
  }
}

import { SLOTS_PER_UNIT } from '../bindings.ts';
import { GL, NO_CONTEXT } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Framebuffer, Wiring } from '../objects/framebuffer.ts';
import type { Link, SamplerUniform } from '../objects/link.ts';
import type { Texture } from '../objects/texture.ts';
import { askAbout } from '../understudy.ts';
import { type Aspect, LATE, Surface, worseOf } from './surface.ts';
import { newWrite, type Write } from './write.ts';

/** The longest recipe. A surface that outgrows it before a copy is made is behind until one is. */
const DEPTH_MAX = 2048;
const NONE: readonly never[] = [];

/** What a GPU call would do if it were made again, and what else that needs. Null if that cannot be known. */
export type Recording = Pick<Write, 'needs' | 'run'> | null;

/**
 * Follows what each frame reads and writes, and adds GPU writes to the recipes. A frame is one run of calls: it ends
 * at the next microtask.
 */
export class Frames {
  frame = 0;
  private open = false;
  now = 0;
  private outage = false;
  drewCanvas = false;
  /** What it drew there lacks a late texture. */
  lacking = false;
  /** The last frame that drew to the canvas. */
  shownFrame = 0;
  private canvasSurface: Surface | null = null;
  /** Counts allocations, which change the surfaces behind an attachment. */
  private allocations = 0;
  private cached: { wiring: Wiring; allocations: number; targets: Record<Aspect, Surface[]> } | null = null;

  /** `keepsCanvas` is the context's `preserveDrawingBuffer`. */
  constructor(
    private readonly mirror: Mirror,
    private readonly keepsCanvas: boolean,
  ) {}

  /** The canvas, if its content outlasts a frame. */
  get preserved(): Surface | null {
    return this.canvasSurface;
  }

  forget(): void {
    this.canvasSurface = this.cached = null;
  }

  noteAllocation(): void {
    this.allocations++;
  }

  begin(): void {
    if (this.open) return;
    this.open = true;
    this.frame++;
    this.now = performance.now();
    this.outage = this.mirror.gl === NO_CONTEXT;
    queueMicrotask(this.end);
  }

  private readonly end = (): void => {
    const { mirror, drewCanvas, lacking } = this;
    if (drewCanvas) this.shownFrame = this.frame;
    this.open = this.drewCanvas = this.lacking = false;
    mirror.copier.wake();
    if (!drewCanvas || mirror.inOutage) return;
    if (!lacking) mirror.listener?.drawn?.();
    else if (!mirror.latecomers.settled) mirror.listener?.withheld?.();
    else mirror.listener?.spoiled?.('a target was drawn from an image that was still being read again');
  };

  /** A canvas can be resized between any two calls, and says nothing. */
  private followCanvasSize(): void {
    if (!this.keepsCanvas || this.outage) return;
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.mirror.gl;
    if (!width || (this.canvasSurface?.width === width && this.canvasSurface.height === height)) return;
    if (this.canvasSurface) this.mirror.copier.drop(this.canvasSurface);
    const shape = {
      level: 0,
      layer: 0,
      width,
      height,
      internalFormat: GL.RGBA8,
      samples: 0,
      aspect: 'colour',
    } as const;
    this.canvasSurface = new Surface(null, shape, null);
    this.noteAllocation();
  }

  /** The surfaces that drawing into a framebuffer writes, by aspect. */
  targets(framebuffer: Framebuffer): Record<Aspect, Surface[]> {
    const { wiring } = framebuffer;
    if (framebuffer.isCanvas) this.followCanvasSize();
    if (this.cached?.wiring === wiring && this.cached.allocations === this.allocations) return this.cached.targets;
    const targets = {
      colour: wiring.drawBuffers.flatMap((point) => this.surfacesAt(framebuffer, point)),
      depth: framebuffer.surfacesAt(GL.DEPTH_ATTACHMENT),
      stencil: framebuffer.surfacesAt(GL.STENCIL_ATTACHMENT),
    };
    this.cached = { wiring, allocations: this.allocations, targets };
    return targets;
  }

  surfacesAt(framebuffer: Framebuffer, point: number): Surface[] {
    if (framebuffer.isCanvas) this.followCanvasSize();
    return point === GL.BACK && this.canvasSurface ? [this.canvasSurface] : framebuffer.surfacesAt(point);
  }

  /** Notes that something reaches the canvas, and what it was made without. */
  show(missing: string | null): void {
    this.drewCanvas = true;
    if (missing === LATE) this.lacking = true;
    else if (missing) this.mirror.doubt ??= `${missing} was used without its content`;
  }

  /** What is drawn now goes only to a canvas whose content no later frame can use. */
  get fleeting(): boolean {
    return this.mirror.bindings.drawFramebuffer.isCanvas && !this.keepsCanvas;
  }

  /** Notes a draw, and gives its targets if it should be recorded. This runs for every draw call. */
  draw(mode: number): readonly Surface[] | null {
    if (!this.open) this.begin();
    const { bindings, settings } = this.mirror;
    const link = bindings.program?.link;
    if (!link) return null;
    if (link.drawnFrame !== this.frame) this.mirror.rehearsals.note(link, mode);
    let missing: string | null = null;
    for (const { uniform, count, slot } of link.samplers ?? this.findSamplers(link)) {
      for (let element = 0; element < count; element++) {
        const unit = element < uniform.values.length ? uniform.values[element] | 0 : 0;
        const texture = bindings.textures[unit * SLOTS_PER_UNIT + slot];
        if (texture?.watched) missing = worseOf(missing, this.sample(texture));
      }
    }
    if (bindings.feedback.active) {
      if (bindings.feedback.running)
        for (const range of bindings.feedback.ranges) this.mirror.copier.fed(range?.buffer);
      if (settings.isEnabled(GL.RASTERIZER_DISCARD)) return null;
    }
    if (bindings.drawFramebuffer.isCanvas) this.show(missing);
    if (this.fleeting) return null;
    const { colour, depth, stencil } = this.targets(bindings.drawFramebuffer);
    if (
      !missing &&
      colour.length === 1 &&
      this.passedOver(colour[0]) &&
      depth.every(this.passedOver) &&
      !stencil.length
    ) {
      return null;
    }
    const targets = colour.concat(
      settings.isEnabled(GL.DEPTH_TEST) ? depth : NONE,
      settings.isEnabled(GL.STENCIL_TEST) ? stencil : NONE,
    );
    return targets.length && this.prepare(targets, false, missing) ? targets : null;
  }

  /** This frame has already given up recording into it, so another draw changes nothing that we keep. */
  private readonly passedOver = (surface: Surface): boolean =>
    surface.behind && surface.pace.frame === this.frame && surface.missing === null;

  private findSamplers(link: Link): readonly SamplerUniform[] {
    link.samplers = askAbout(this.mirror, link, (gl, program) => link.findSamplers(gl, program)) ?? null;
    return link.samplers ?? NONE;
  }

  private sample(texture: Texture): string | null {
    if (texture.readFrame !== this.frame) {
      texture.readFrame = this.frame;
      texture.lacks = this.read(texture.surfaces);
    }
    return texture.lacks;
  }

  /** Notes that surfaces are read, and names what they lack. */
  read(surfaces: readonly Surface[], sampled = true): string | null {
    let missing: string | null = null;
    for (const surface of surfaces) {
      surface.use(this.frame, this.now, sampled);
      if (surface.behind && !surface.transient) this.mirror.copier.want(surface);
      if (surface.deferred && !this.outage) this.bringBack(surface);
      missing = worseOf(worseOf(missing, surface.missing), surface.store?.late ? LATE : null);
    }
    return missing;
  }

  private bringBack(surface: Surface): void {
    surface.deferred = false;
    this.mirror.aside((replay) => {
      for (const write of surface.history) write.run(replay);
    });
  }

  /** Notes a write from the CPU. */
  touch(surface: Surface): void {
    this.begin();
    surface.touch(this.frame, this.now, this.outage);
    if (surface.store) surface.store.readFrame = -1;
  }

  /** Notes a GPU write that is about to happen, and says whether it is worth recording. */
  prepare(targets: readonly Surface[], wipes: boolean, missingInput: string | null): boolean {
    const { copier, capabilities } = this.mirror;
    const missing = worseOf(wipes ? null : this.read(targets, false), missingInput);
    for (const target of targets) {
      if (wipes) target.wipe(this.frame);
      if (target.pace.frame !== this.frame) {
        target.drawn = true;
        if (capabilities.poorer) this.mirror.doubt ??= capabilities.shortfall(target) ?? null;
      }
      this.touch(target);
      target.missing = worseOf(target.missing, missing);
      if (target.store) target.store.watched = true;
      else this.show(missing);
      if (target.transient) copier.drop(target);
      else copier.want(target);
    }
    const worthIt =
      targets.every((it) => !it.behind) && targets.some((it) => it.credit >= 1 || (wipes && !it.transient));
    if (!worthIt) for (const target of targets) target.behind = true;
    return worthIt;
  }

  /** Adds a prepared write to the recipes of its targets. */
  commit(targets: readonly Surface[], sources: readonly Surface[], recording: Recording): void {
    const known = recording && sources.every((source) => !source.behind);
    const needs = known ? [...recording.needs, ...[...targets, ...sources].flatMap((it) => it.recipe)] : NONE;
    const write = known && newWrite({ needs, run: recording.run });
    for (const target of targets) {
      target.credit = Math.max(0, target.credit - 1);
      if (write && write.depth <= DEPTH_MAX) target.history = [write];
      else target.behind = true;
    }
  }

  /** A GPU write other than a draw: a clear, a blit or a copy. */
  write(target: Surface, wipes: boolean, sources: readonly Surface[], record: () => Recording): void {
    if (this.prepare([target], wipes, this.read(sources))) this.commit([target], sources, record());
  }
}

import { openContext } from '../../gpu/webgl.ts';
import { GlCanvas } from '../../gpu/webgl-context-manager.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import { checkDraw, type Footprint, type Site, usedCanvases, type Way } from './backend.ts';
import type { Taps } from './interceptors.ts';
import { type Entry, entriesOf, type MadeBy, type Resources } from './table.ts';
import { GlFootprint } from './webgl2-factory-objects.ts';

type Gl = WebGL2RenderingContext;

export interface WebGL2Recipe<Given extends Resources<Gl> = Resources<Gl>> {
  /** For `getContext`. Every later context is asked for with the same. */
  attributes?: WebGLContextAttributes;
  /** Enabled before the table runs. A context that lacks one is not used. */
  extensions?: readonly string[];
  resources?: Given;
  draw(gl: Gl, made: MadeBy<Given>, timeMs: number): void;
}

export class GlWay implements Way<Gl> {
  readonly quality = 'webgl2';
  readonly entries: Entry<Gl>[];
  readonly #recipe: WebGL2Recipe;
  readonly #attributes: WebGLContextAttributes;
  #canvas: GlCanvas | undefined;
  /** The first picture was made without an INVALID_OPERATION. Undefined until there has been one. */
  #beganClean: boolean | undefined;

  constructor(recipe: WebGL2Recipe) {
    checkDraw(recipe?.draw, 'draw');
    this.entries = entriesOf(recipe.resources);
    this.#recipe = recipe;
    this.#attributes = { ...recipe.attributes };
  }

  get context(): Gl | null {
    return this.#canvas?.gl ?? null;
  }

  async open(epoch: Epoch, site: Site): Promise<Gl> {
    this.#canvas ??= this.#firstCanvas(site);
    const step = await this.#canvas.open(epoch);
    epoch.signal.throwIfAborted();
    const gl = this.#canvas.gl as Gl;
    const missing = this.#recipe.extensions?.filter((name) => !gl.getExtension(name)) ?? [];
    if (missing.length > 0 && !this.dead()) {
      this.quiesce(false);
      throw new Setback('poorer-context', `the context lacks ${missing.join(', ')}`);
    }
    if (step) site.mended(step);
    return gl;
  }

  follow(gl: Gl, taps: Taps, sized: () => void): Footprint {
    taps.reads(gl, ['drawingBufferWidth', 'drawingBufferHeight'], sized);
    return new GlFootprint(gl, taps);
  }

  resized(gl: Gl): void {
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  }

  draw(gl: Gl, made: object, timeMs: number): void {
    if (!gl.isContextLost()) this.#recipe.draw(gl, made as never, timeMs);
  }

  prove(frame: () => void): void {
    frame();
    const clean = !this.#takeErrors().includes(WebGL2RenderingContext.INVALID_OPERATION);
    this.#canvas?.confirm();
    this.#beganClean ??= clean;
    if (clean || !this.#beganClean) return;
    throw new Setback(
      'draw-error',
      'INVALID_OPERATION after a recovery, and none before: a handle or location is kept outside the table',
    );
  }

  dead(): boolean {
    return this.#canvas?.dead() ?? false;
  }

  quiesce(lost: boolean): void {
    this.#canvas?.quiesce(lost);
  }

  dispose(): void {
    this.#canvas?.dispose();
  }

  #firstCanvas(site: Site): GlCanvas {
    const { stage, host } = site;
    const { surface } = stage;
    const first = usedCanvases.has(surface) ? null : openContext(surface, this.#attributes);
    usedCanvases.add(surface);
    const canvas = new GlCanvas(stage, first, this.#attributes);
    canvas.listener = {
      // In place `gl` stays the same object, so a factory that finishes late would reach the restored context.
      get inPlace(): boolean {
        return site.ownCanvas && !site.busy();
      },
      lost: () => host.lost('context-lost'),
    };
    return canvas;
  }

  #takeErrors(): number[] {
    const errors: number[] = [];
    for (let error = this.context?.getError(); error && !errors.includes(error); error = this.context?.getError()) {
      errors.push(error);
    }
    return errors;
  }
}

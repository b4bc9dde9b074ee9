import { GL, type Gl, isWebGL1, NO_CONTEXT, takeErrors } from '../webgl/gl.ts';

/** The real context under the ledger. It is another one after each restore. */
export class CurrentContext {
  /** A view restores this context, so the engine must not learn of a loss. */
  adopted = false;
  /** Errors that the ledger took from the context, and that the app has yet to hear of. */
  readonly errors = new Set<number>();
  readonly attributes: WebGLContextAttributes | null;
  readonly webgl1: boolean;

  /** `gl` is `NO_CONTEXT` from a suspension until the end of the restore. `canvas` is the app's own. */
  constructor(
    public gl: Gl,
    readonly canvas: Gl['canvas'] = gl.canvas,
  ) {
    this.attributes = gl.getContextAttributes();
    this.webgl1 = isWebGL1(gl);
  }

  get suspended(): boolean {
    return this.gl === NO_CONTEXT;
  }

  get inOutage(): boolean {
    return this.adopted && (this.suspended || this.gl.isContextLost());
  }

  /** In an outage the canvas's own size stands in. */
  get drawingBufferSize(): { width: number; height: number } {
    return this.inOutage ? this.canvas : { width: this.gl.drawingBufferWidth, height: this.gl.drawingBufferHeight };
  }

  /** Sets aside for the app the errors that the context has raised, and says whether there were any. */
  saveErrors(): boolean {
    const raised = takeErrors(this.gl);
    for (const error of raised) if (error !== GL.CONTEXT_LOST_WEBGL) this.errors.add(error);
    return raised.size > 0;
  }
}

import type { Capabilities } from '../replay/capabilities.ts';
import type { QueryContext } from '../replay/query-context.ts';
import type { CurrentContext } from '../state/context.ts';
import type { Framebuffer, FramebufferState } from '../state/framebuffer.ts';
import { realOf } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { parameterOf, Texture } from '../state/texture.ts';
import { among, type Call, GL, responds } from '../webgl/gl.ts';
import { errorsInTrial, errorsOf } from './trial.ts';

/**
 * Whether a call is valid, where that is plain. Otherwise the call's kind: a text of all that its validity depends on.
 * The context itself is asked, once for each kind.
 */
export type Verdict = boolean | string;

/** What decides whether a framebuffer can be drawn to and read from. */
export interface FramebufferKind {
  /** Every context can, and no attachment holds integers. */
  readonly plain: boolean;
  readonly text: string;
  /** Each attached image's object, level and layer. */
  readonly images: readonly string[];
}

const ANSWERS_MAX = 1024;
/** No context has more of anything. */
const LIMIT_MAX = 2 ** 15;
const isPlainColour = among(/^(RGBA8?|SRGB8_ALPHA8)$/);
const isPlainDepth = among(/^DEPTH(_COMPONENT(16|24)|24_STENCIL8)$/);

/** Arguments as part of a kind's text. An array may be a whole WebAssembly heap, so only its type and length count. */
export function inBrief(args: readonly unknown[]): unknown[] {
  return args.map((arg) =>
    arg && typeof arg === 'object' ? `${arg.constructor?.name}${(arg as ArrayBuffer).byteLength}` : arg,
  );
}

/** Knows which calls the context accepts. Asking it waits for the GPU process, so its answers are kept. */
export class Validator {
  /** By kind if accepted. A refusal holds only for the very same arguments and extensions. */
  private readonly answers = new Map<string, boolean>();
  private readonly limits = new Map<number, number>();
  private readonly kinds = new WeakMap<FramebufferState, FramebufferKind & { allocations: number }>();

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly capabilities: Capabilities,
    private readonly queryContext: QueryContext,
  ) {}

  /** What `getParameter` says of a limit, or `otherwise` while no context can say. */
  limit(name: number, otherwise = LIMIT_MAX): number {
    let limit = this.limits.get(name);
    if (!limit) {
      const { gl, adopted } = this.context;
      limit = gl.getParameter(name) ?? (adopted && this.queryContext.open()?.getParameter(name));
      if (limit) this.limits.set(name, limit);
    }
    return limit || otherwise;
  }

  /** Undefined if only `ask` can say. */
  known(call: Call, verdict: Verdict): boolean | undefined {
    if (typeof verdict === 'boolean') return verdict;
    return this.answers.get(call.method + verdict) ?? this.answers.get(this.exactly(call, verdict));
  }

  /** Makes the call, and says whether it was accepted, or `otherwise` if no context can. Its errors stay for the app, unless `quietly`. */
  ask(call: Call, verdict: Verdict, { quietly = false, otherwise = true } = {}): boolean {
    const { context, answers } = this;
    // A plain context that is lost takes every object with it, and keeps one error for the app.
    if (!context.adopted && context.gl.isContextLost() !== false) return otherwise;
    context.saveErrors();
    const real = { ...call, args: call.args.map(realOf as never) };
    let errors = context.inOutage ? new Set<number>() : errorsOf(context.gl, real);
    if (responds(context.gl)) {
      if (!quietly) for (const error of errors) context.errors.add(error);
    } else {
      const gl = context.adopted && this.queryContext.open();
      if (gl) errors = errorsInTrial(gl, this.state, call);
      if (!gl || !responds(gl)) return otherwise;
    }
    if (answers.size > ANSWERS_MAX) answers.clear();
    if (!errors.size) answers.set(call.method + verdict, true);
    else if (!errors.has(GL.OUT_OF_MEMORY)) answers.set(this.exactly(call, verdict), false);
    return !errors.size;
  }

  /** Whether the draw framebuffer is complete. */
  canDraw(): boolean {
    const { plain, text } = this.kindOf(this.state.bindings.drawFramebuffer);
    if (plain) return true;
    const call = { method: 'checkFramebufferStatus', args: [GL.FRAMEBUFFER] };
    return this.known(call, text) ?? this.ask(call, text, { quietly: true });
  }

  kindOf(framebuffer: Framebuffer): FramebufferKind {
    const { state } = framebuffer;
    const { allocations } = this.state;
    let kind = this.kinds.get(state);
    if (kind?.allocations !== allocations) {
      kind = { ...describe(framebuffer, this.context.webgl1), allocations };
      this.kinds.set(state, kind);
    }
    return kind;
  }

  private exactly({ method, args }: Call, verdict: Verdict): string {
    return `!${method}${verdict} ${inBrief(args)} ${this.capabilities.extensions.size}`;
  }
}

function describe(framebuffer: Framebuffer, webgl1: boolean): FramebufferKind {
  const { attachments, drawBuffers, readBuffer } = framebuffer.state;
  const facts: unknown[] = [drawBuffers, readBuffer];
  if (!attachments) return { plain: true, text: `canvas ${facts}`, images: [] };
  const pointOf = (point: number): number => (point === GL.DEPTH_STENCIL_ATTACHMENT ? GL.DEPTH_ATTACHMENT : point);
  const images = [...attachments.keys()].map((point) => framebuffer.subresourcesAt(pointOf(point))[0]);
  const [first] = images;
  let plain = images.length > 0;
  for (const [at, [point, { resource, level, layer, views }]] of [...attachments].entries()) {
    const image = images[at];
    const alike = first && image?.width === first.width && image.height === first.height;
    const twin = [...attachments.values()].findIndex((it) => it.resource === resource && it.layer === layer);
    facts.push(point, image?.internalFormat, image?.type, image?.samples, alike, twin, views);
    // A level or a face of a mutable texture can be attached only if the others exist.
    const partial = resource instanceof Texture && !resource.immutable && (level || resource.target !== GL.TEXTURE_2D);
    if (partial) {
      const range = [GL.TEXTURE_BASE_LEVEL, GL.TEXTURE_MAX_LEVEL].map((name) => parameterOf(resource.parameters, name));
      facts.push(level > 0, resource.subresources.length, range);
    }
    plain &&=
      alike &&
      !partial &&
      !views &&
      image.samples === first.samples &&
      (point === GL.COLOR_ATTACHMENT0
        ? isPlainColour(image.internalFormat) && (!image.type || image.type === GL.UNSIGNED_BYTE)
        : point === GL.DEPTH_ATTACHMENT && isPlainDepth(image.internalFormat) && !webgl1);
  }
  const names = [...attachments.values()].map(({ resource, level, layer }) => String([resource.serial, level, layer]));
  return { plain, text: String(facts), images: names };
}

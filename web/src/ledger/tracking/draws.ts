import type { DrawFeedback, DrawTarget, TextureBinding } from '../replay/commands.ts';
import { SLOTS_PER_UNIT } from '../state/bindings.ts';
import type { Buffer } from '../state/buffer.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { Link } from '../state/program.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import type { FeedbackPass } from '../state/transform-feedback.ts';
import { type Call, GL, partOf } from '../webgl/gl.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites, Recording } from './gpu-writes.ts';
import type { PipelineWarmup } from './pipeline-warmup.ts';
import { attachmentAllocationsOf, contentOf, type Target, usageOf } from './records.ts';
import type { Reflection } from './reflection.ts';
import type { RenderTargets } from './render-targets.ts';
import type { Step } from './step.ts';
import type { Validator } from './validator.ts';

const NONE: readonly never[] = [];

export function drawTargetOf({ bindings, settings }: ShadowState): DrawTarget {
  return { framebuffer: bindings.drawFramebuffer.state, settings: settings.snapshot() };
}

/** Follows draw calls, and records those whose targets outlast the frame. */
export class Draws {
  /** What `record` should record the draw into. */
  private drawn: readonly Subresource[] = NONE;
  private captured: readonly Buffer[] = NONE;
  /** The step of the last draw in each pass. Null if that was not recorded. */
  private readonly passes = new WeakMap<FeedbackPass, Step | null>();

  constructor(
    private readonly state: ShadowState,
    private readonly frames: Frames,
    private readonly targets: RenderTargets,
    private readonly gpuWrites: GpuWrites,
    private readonly reflection: Reflection,
    private readonly warmup: PipelineWarmup,
    private readonly validator: Validator,
  ) {}

  /** Notes a draw, and says whether to call `record` for it. This runs for every draw call. */
  note(mode: number): boolean {
    const { frames } = this;
    if (!frames.open) frames.begin();
    frames.draws++;
    const { bindings, settings } = this.state;
    const link = bindings.program?.link;
    if (!link) return false;
    if (link.drawnFrame !== frames.frame) this.warmup.note(link, mode);
    let lostWith: string | null = null;
    for (const { uniform, count, slot } of link.samplers ?? this.reflection.samplersOf(link)) {
      for (let element = 0; element < count; element++) {
        const unit = element < uniform.values.length ? uniform.values[element] | 0 : 0;
        const texture = bindings.textures[unit * SLOTS_PER_UNIT + slot];
        const lost = texture?.trackReads ? this.sample(texture) : null;
        lostWith ??= lost;
      }
    }
    if (this.gpuWrites.lostBuffers.size) lostWith ??= this.lostBufferInUse();
    if (bindings.feedback.active) {
      if (bindings.feedback.running) this.noteCapture(lostWith);
      if (settings.isEnabled(GL.RASTERIZER_DISCARD)) return this.captured.length > 0;
    }
    if (bindings.drawFramebuffer.isCanvas) this.gpuWrites.present(lostWith);
    return (!this.targets.discarded && this.noteTargets(lostWith)) || this.captured.length > 0;
  }

  /** `note` and `record` in one, for the calls that are not the hottest. */
  noteCall(method: string, args: readonly unknown[], extension?: string): void {
    if (!this.note(args[0] as number)) return;
    // In a multi-draw each list is followed by its offset, and the count comes last.
    const isList = (at: number): boolean => typeof args[at] === 'object' && args[at] !== null;
    const kept = args.map((arg, at) =>
      isList(at) ? partOf(arg, args[at + 1], args.at(-1)) : isList(at - 1) ? 0 : arg,
    );
    this.record({ method, extension, args: kept });
  }

  /** Records a draw with all that it reads, so that it can be made again whatever has changed or gone since. */
  record(call: Call): void {
    const { drawn, captured } = this;
    this.drawn = this.captured = NONE;
    const { bindings } = this.state;
    const link = bindings.program?.link as Link;
    const textures = this.texturesOf(link);
    const sources: Target[] = this.buffersInUse();
    for (const { texture } of textures) if (texture) for (const it of texture.subresources) sources.push(it);
    const pass = captured.length ? bindings.feedback.active : null;
    // A draw writes where the last of its pass stopped, so it can be made again only straight after that.
    const last = pass ? this.passes.get(pass) : undefined;
    const follows = last === undefined || captured.every((buffer) => contentOf(buffer).head === last);
    const feedback = bindings.feedback.ranges.length ? this.feedbackOf(pass, !drawn.length) : null;
    const recording = (): Recording =>
      link.samplers && follows
        ? {
            command: {
              kind: 'draw',
              call,
              target: drawTargetOf(this.state),
              link,
              inputs: link.inputs(),
              textures,
              uniformBuffers: bindings.uniformBuffers.length ? [...bindings.uniformBuffers] : NONE,
              layout: bindings.vertexArray.snapshot(),
              feedback,
            },
            needs: attachmentAllocationsOf(bindings.drawFramebuffer),
          }
        : null;
    this.gpuWrites.commit(pass ? [...drawn, ...captured] : drawn, sources, recording);
    if (pass) this.passes.set(pass, contentOf(captured[0]).reproducible ? contentOf(captured[0]).head : null);
  }

  private feedbackOf(pass: FeedbackPass | null, discards: boolean): DrawFeedback | null {
    const { bindings } = this.state;
    const { ranges } = bindings.feedback;
    const conflict = ranges.find((range) => range && bindings.usesOtherwise(range.buffer))?.buffer;
    return pass || conflict ? { ranges: [...ranges], pass, conflict, discards } : null;
  }

  private noteTargets(lostWith: string | null): boolean {
    const { settings } = this.state;
    const { colour, depth, stencil } = this.targets.current();
    const plain = !lostWith && colour.length === 1 && !stencil.length;
    if (plain && this.givenUp(colour[0]) && depth.every(this.givenUp)) return false;
    let targets = colour;
    if (depth.length && settings.isEnabled(GL.DEPTH_TEST)) targets = targets.concat(depth);
    if (stencil.length && settings.isEnabled(GL.STENCIL_TEST)) targets = targets.concat(stencil);
    if (!targets.length || !this.validator.canDraw() || !this.gpuWrites.prepare(targets, false, lostWith)) return false;
    this.drawn = targets;
    return true;
  }

  private noteCapture(lostWith: string | null): void {
    const { active, ranges } = this.state.bindings.feedback;
    const buffers = ranges.flatMap((range) => range?.buffer ?? []);
    if (buffers.length && this.gpuWrites.prepare(buffers, false, lostWith)) this.captured = buffers;
    else if (active) this.passes.set(active, null);
  }

  private buffersInUse(): Buffer[] {
    const { vertexArray, uniformBuffers } = this.state.bindings;
    const buffers = vertexArray.indices ? [vertexArray.indices] : [];
    for (const it of vertexArray.attributes) if (it?.enabled && it.pointer?.buffer) buffers.push(it.pointer.buffer);
    for (const range of uniformBuffers) if (range) buffers.push(range.buffer);
    return buffers;
  }

  private lostBufferInUse(): string | null {
    const { lostBuffers } = this.gpuWrites;
    for (const buffer of lostBuffers) if (!contentOf(buffer).lostWith) lostBuffers.delete(buffer);
    const lost = this.buffersInUse().find((buffer) => contentOf(buffer).lostWith);
    return lost ? contentOf(lost).lostWith : null;
  }

  /** This frame has already given up recording into it, so another draw changes nothing that we keep. */
  private readonly givenUp = (target: Subresource): boolean =>
    contentOf(target).state === 'gpuDirty' && usageOf(target).writes.frame === this.frames.frame;

  private sample(texture: Texture): string | null {
    if (texture.readFrame !== this.frames.frame) {
      texture.readFrame = this.frames.frame;
      texture.readResult = this.gpuWrites.read(texture.subresources);
    }
    return texture.readResult;
  }

  private texturesOf(link: Link): readonly TextureBinding[] {
    if (!link.samplers?.length) return NONE;
    const { textures, samplers } = this.state.bindings;
    const found: TextureBinding[] = [];
    for (const { uniform, count, slot } of link.samplers) {
      for (let element = 0; element < count; element++) {
        const unit = uniform.values[element] ?? 0;
        const texture = textures[unit * SLOTS_PER_UNIT + slot];
        const sampler = samplers[unit];
        found.push({
          unit,
          slot,
          texture,
          parameters: texture?.parameters,
          sampler,
          samplerParameters: sampler?.parameters,
        });
      }
    }
    return found;
  }
}

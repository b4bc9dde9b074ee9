import type { DrawTarget, TextureBinding } from '../replay/commands.ts';
import { SLOTS_PER_UNIT } from '../state/bindings.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { Link } from '../state/program.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import { type Call, copyOfArgument, GL } from '../webgl/gl.ts';
import type { BufferWrites } from './buffers.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import type { PipelineWarmup } from './pipeline-warmup.ts';
import { attachmentAllocationsOf, contentOf, recipeOf, usageOf } from './records.ts';
import type { Reflection } from './reflection.ts';
import type { RenderTargets } from './render-targets.ts';

const NONE: readonly never[] = [];

export function drawTargetOf({ bindings, settings }: ShadowState): DrawTarget {
  return { framebuffer: bindings.drawFramebuffer.state, settings: settings.snapshot() };
}

/** Follows draw calls, and records those whose targets outlast the frame. */
export class Draws {
  constructor(
    private readonly state: ShadowState,
    private readonly frames: Frames,
    private readonly targets: RenderTargets,
    private readonly gpuWrites: GpuWrites,
    private readonly buffers: BufferWrites,
    private readonly reflection: Reflection,
    private readonly warmup: PipelineWarmup,
  ) {}

  /** Notes a draw, and gives its targets if it should be recorded. This runs for every draw call. */
  note(mode: number): readonly Subresource[] | null {
    const { frames } = this;
    if (!frames.open) frames.begin();
    const { bindings, settings } = this.state;
    const link = bindings.program?.link;
    if (!link) return null;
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
    if (bindings.feedback.active) {
      if (bindings.feedback.running)
        for (const range of bindings.feedback.ranges) if (range) this.buffers.writtenByGpu(range.buffer);
      if (settings.isEnabled(GL.RASTERIZER_DISCARD)) return null;
    }
    if (bindings.drawFramebuffer.isCanvas) this.gpuWrites.present(lostWith);
    if (this.targets.discarded) return null;
    const { colour, depth, stencil } = this.targets.current();
    const plain = !lostWith && colour.length === 1 && !stencil.length;
    if (plain && this.givenUp(colour[0]) && depth.every(this.givenUp)) return null;
    const targets = colour.concat(
      settings.isEnabled(GL.DEPTH_TEST) ? depth : NONE,
      settings.isEnabled(GL.STENCIL_TEST) ? stencil : NONE,
    );
    return targets.length && this.gpuWrites.prepare(targets, false, lostWith) ? targets : null;
  }

  /** `note` and `record` in one, for the calls that are not the hottest. */
  noteCall(method: string, args: readonly unknown[], extension?: string): void {
    const targets = this.note(args[0] as number);
    if (targets) this.record(targets, { method, extension, args: args.map(copyOfArgument) });
  }

  /** Records a draw with all that it reads, so that it can be made again whatever has changed or gone since. */
  record(targets: readonly Subresource[], call: Call): void {
    const { bindings } = this.state;
    const link = bindings.program?.link as Link;
    const textures = this.texturesOf(link);
    const attributes = bindings.vertexArray.attributes.map((attribute) => (attribute?.enabled ? attribute : undefined));
    const layout = { attributes, indices: bindings.vertexArray.indices };
    const uniformBuffers = [...bindings.uniformBuffers];
    const buffers = [layout.indices, ...attributes.map((it) => it?.pointer?.buffer)]
      .concat(uniformBuffers.map((it) => it?.buffer))
      .flatMap((buffer) => buffer ?? []);
    const sources = textures.flatMap(({ texture }) => texture?.subresources ?? []);
    if (!link.samplers || ![...buffers, ...sources].every((input) => contentOf(input).reproducible)) {
      this.gpuWrites.commit(targets, NONE, null);
      return;
    }
    const target = drawTargetOf(this.state);
    this.gpuWrites.commit(targets, sources, {
      command: { kind: 'draw', call, target, link, inputs: link.inputs(), textures, uniformBuffers, layout },
      needs: [...attachmentAllocationsOf(bindings.drawFramebuffer), ...buffers.flatMap(recipeOf)],
    });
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

  private texturesOf(link: Link): TextureBinding[] {
    const { textures, samplers } = this.state.bindings;
    return (link.samplers ?? []).flatMap(({ uniform, count, slot }) =>
      Array.from({ length: count }, (_, element) => {
        const unit = uniform.values[element] ?? 0;
        const texture = textures[unit * SLOTS_PER_UNIT + slot];
        const sampler = samplers[unit];
        return {
          unit,
          slot,
          texture,
          parameters: texture?.parameters,
          sampler,
          samplerParameters: sampler?.parameters,
        };
      }),
    );
  }
}

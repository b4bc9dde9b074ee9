// What tracking keeps beside each buffer and subresource.
import type { Retained } from '../memory/retained.ts';
import { Blitter } from '../replay/blitter.ts';
import { execute } from '../replay/execute.ts';
import type { Replay } from '../replay/replay.ts';
import { Buffer } from '../state/buffer.ts';
import type { Framebuffer } from '../state/framebuffer.ts';
import type { ImageResource, Subresource } from '../state/image-resource.ts';
import type { Tracked } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { Content } from './content.ts';
import { retainedBy, type Step, withNeeds } from './step.ts';
import { Usage } from './usage.ts';

class Tracking {
  readonly content = new Content();
  usage: Usage | null = null;
}

function trackingOf(tracked: Tracked): Tracking {
  tracked.tracking ??= new Tracking();
  return tracked.tracking as Tracking;
}

export function contentOf(tracked: Tracked): Content {
  return trackingOf(tracked).content;
}

export function usageOf(tracked: Tracked): Usage {
  const tracking = trackingOf(tracked);
  tracking.usage ??= new Usage((tracked as Subresource).resource?.kind === 'Texture');
  return tracking.usage;
}

export function recipeOf(tracked: Tracked): readonly Step[] {
  return contentOf(tracked).recipe;
}

/** A level can be drawn into only when the others exist too. */
export function allocationsOf(resource: ImageResource | null): Step[] {
  return [...new Set(resource?.subresources.flatMap((it) => contentOf(it).allocations))];
}

/** A framebuffer is complete only when all its attachments exist, whether a call touches them or not. */
export function attachmentAllocationsOf(framebuffer: Framebuffer): Step[] {
  return framebuffer.references().flatMap(allocationsOf);
}

/** All that the recipes and the last copies keep in memory. */
export function retainedIn(state: ShadowState): Retained[] {
  const resources = state.reachable();
  const contents = [...resources.filter((it) => it instanceof Buffer), ...state.subresourcesOf(resources)].map(
    contentOf,
  );
  return retainedBy(withNeeds(contents.flatMap(({ recipe, lastCopy }) => (lastCopy ? [...recipe, lastCopy] : recipe))));
}

/** Notes that content went with a context. Draws that sample it are followed from now on. */
export function loseContent(subresource: Subresource): void {
  contentOf(subresource).lost(subresource.label);
  if (subresource.resource) subresource.resource.trackReads = true;
}

export function runSteps(replay: Replay, steps: readonly Step[]): void {
  for (const { command } of steps) {
    execute(replay, command);
    if (command.kind === 'pixels' && Blitter.of(replay).failed) loseContent(command.subresource);
  }
}

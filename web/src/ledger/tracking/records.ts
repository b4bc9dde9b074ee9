// What tracking keeps beside each buffer and subresource.
import type { Retained } from '../memory/retained.ts';
import { Blitter } from '../replay/blitter.ts';
import { dataOf } from '../replay/commands.ts';
import { DrawRun } from '../replay/draw-run.ts';
import { execute } from '../replay/execute.ts';
import type { Replay } from '../replay/replay.ts';
import type { Buffer } from '../state/buffer.ts';
import type { Framebuffer } from '../state/framebuffer.ts';
import { type ImageResource, Subresource } from '../state/image-resource.ts';
import type { Tracked } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { responds } from '../webgl/gl.ts';
import { Content } from './content.ts';
import { STEP_BYTES, type Step, walk } from './step.ts';
import { Usage } from './usage.ts';

/** What has content. */
export type Target = Buffer | Subresource;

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

/** The levels of a texture share most of their steps, so looking this far back finds nearly all that stand twice. */
const RECENT_NEEDS = 8;

function addNeed(needs: Step[], step: Step): void {
  if (!needs.includes(step, -RECENT_NEEDS)) needs.push(step);
}

export function addRecipe(needs: Step[], tracked: Tracked): void {
  const { allocations, head } = contentOf(tracked);
  for (const step of allocations) addNeed(needs, step);
  if (head) addNeed(needs, head);
}

/** A level can be drawn into only when the others exist too. */
export function allocationsOf(resource: ImageResource | null, needs: Step[] = []): Step[] {
  for (const it of resource?.subresources ?? []) for (const step of contentOf(it).allocations) addNeed(needs, step);
  return needs;
}

/** A framebuffer is complete only when all its attachments exist, whether a call touches them or not. */
export function attachmentAllocationsOf({ state }: Framebuffer): Step[] {
  const needs: Step[] = [];
  if (state.attachments) for (const { resource } of state.attachments.values()) allocationsOf(resource, needs);
  return needs;
}

/** All that the recipes and the last copies keep. The recipes are those of this moment, however late they are read. */
export function retainedIn(state: ShadowState): Iterable<Retained | null> {
  const roots: Step[] = [];
  for (const target of state.targetsOf(state.reachable())) {
    const { allocations, head, lastCopy } = contentOf(target);
    for (const step of allocations) if (step.command.data) roots.push(step);
    if (head && head !== roots.at(-1)) roots.push(head);
    if (lastCopy) roots.push(lastCopy);
  }
  return dataBehind(roots);
}

/** Gives a null for each step, so that the caller can pause among those that have no data. */
function* dataBehind(roots: Step[]): Generator<Retained | null> {
  let draws = 0;
  for (const { command } of walk(roots)) {
    if (command.kind === 'draw') draws++;
    yield null;
    for (const data of dataOf(command)) {
      yield data;
      if (data.source) yield data.source;
    }
  }
  yield { bytes: draws * STEP_BYTES, intact: () => true };
}

/** Notes that content went with a context. Draws that sample it are followed from now on. */
export function loseContent(target: Target, lostWith = target.label): void {
  contentOf(target).lost(lostWith);
  if (target instanceof Subresource && target.resource) target.resource.trackReads = true;
}

export function runSteps(replay: Replay, steps: readonly Step[]): void {
  const draws = new DrawRun(
    replay,
    steps.map(({ command }) => command),
  );
  for (const { command } of steps) {
    if (command.kind === 'draw') {
      draws.draw(command);
      continue;
    }
    if (command.kind !== 'bufferSubData' && command.kind !== 'bufferData') draws.end();
    execute(replay, command);
    // Nothing links on a context that has died, and the copy is then still good for the next.
    if (command.kind === 'pixels' && Blitter.of(replay).failed && responds(replay.gl)) loseContent(command.subresource);
  }
  draws.end();
}

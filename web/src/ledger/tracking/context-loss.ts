// What becomes of each buffer's and subresource's content when its context is gone.
import { isRepeatable } from '../replay/commands.ts';
import { Renderbuffer, Subresource } from '../state/image-resource.ts';
import { regenerateMipmaps } from './mipmaps.ts';
import { zeroStepOf } from './patches.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, loseContent, recipeOf, type Target, usageOf } from './records.ts';
import { retainedBy, type Step, withNeeds } from './step.ts';

/** The steps that cannot give what they first gave, or that build on such a step. */
function brokenAmong(steps: Step[]): Set<Step> {
  const broken = new Set<Step>();
  for (const step of steps) {
    if (step.needs.some((need) => broken.has(need)) || !isRepeatable(step.command)) broken.add(step);
  }
  return broken;
}

/** Gives older content to a target that changes all the time. False if it has none, or does not change so. */
function rollBack(target: Target, frame: number, broken: ReadonlySet<Step>): boolean {
  const content = contentOf(target);
  const usage = usageOf(target);
  const [head, copy] = [content.head, content.lastCopy].map((step) => (step && !broken.has(step) ? step : null));
  const backTo = (step: Step | null, expiresAfter?: number): true => {
    if (target instanceof Subresource && target.resource) target.resource.trackReads = true;
    content.rolledBack(
      step ?? (target instanceof Subresource ? null : zeroStepOf(target)),
      Math.max(1, usage.writes.at - (step?.at ?? usage.writes.since)),
      expiresAfter,
    );
    // A second rollback to this step counts only what has been drawn since the first.
    if (step) step.at = usage.writes.at;
    return true;
  };
  if ((content.streamed && head) || usage.outgrewLog) return backTo(head);
  // After a clear, the steps so far give an empty picture, and the copy gives a whole one.
  if (usage.continuousAt(frame)) return backTo(copy && (!head || usage.replacedAt > copy.at) ? copy : head);
  return copy !== null && usage.recurringAt(frame) && backTo(copy, usage.deadlineFrom(frame));
}

/** Decides what each target comes back with: its recipe, older content, or nothing. */
export function resolveContent(targets: readonly Target[], frame: number, queue: ReadbackQueue): void {
  const broken = brokenAmong(
    withNeeds(targets.flatMap((it) => [...recipeOf(it), contentOf(it).lastCopy ?? []].flat())),
  );
  for (const target of targets) {
    const content = contentOf(target);
    const { head } = content;
    content.resumed();
    if (content.state === 'gpuDirty' || content.recipe.some((step) => broken.has(step))) {
      if (rollBack(target, frame, broken)) {
        if (target instanceof Subresource && head) regenerateMipmaps(target, head);
      } else {
        loseContent(target);
        queue.cancel(target);
      }
    }
    if (content.head?.command.data?.approximate) content.approximated();
    // Putting a renderbuffer's content back takes a draw, and most are never used again without a clear.
    const copy = content.head === content.lastCopy && content.head;
    const inMemory = copy && !retainedBy([copy]).some((data) => data.evicted);
    if (inMemory && target instanceof Subresource && target.resource instanceof Renderbuffer) content.postponed();
  }
}

/** Whether a restore would lose nothing more, whatever became of the GPU and of the app's canvases and videos meanwhile. */
export function allRestorable(targets: readonly Target[]): boolean {
  const lasting = targets.filter((it) => !usageOf(it).transient);
  const steps = withNeeds(lasting.flatMap(recipeOf));
  return (
    lasting.every((it) => contentOf(it).state !== 'gpuDirty') &&
    !retainedBy(steps).some((data) => data.volatile) &&
    steps.every(({ command }) => isRepeatable(command))
  );
}

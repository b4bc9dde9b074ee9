// What becomes of each subresource's content when its context is gone.
import { isRepeatable } from '../replay/commands.ts';
import { Renderbuffer, type Subresource } from '../state/image-resource.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, loseContent, recipeOf, usageOf } from './records.ts';
import { type Step, withNeeds } from './step.ts';

/** The steps that cannot give what they first gave, or that build on such a step. */
function brokenAmong(steps: Step[]): Set<Step> {
  const broken = new Set<Step>();
  for (const step of steps) {
    if (!isRepeatable(step.command) || step.needs.some((need) => broken.has(need))) broken.add(step);
  }
  return broken;
}

/** Decides what each subresource comes back with: its recipe, its last copy, or nothing. */
export function resolveContent(subresources: readonly Subresource[], frame: number, queue: ReadbackQueue): void {
  const broken = brokenAmong(withNeeds(subresources.flatMap(recipeOf)));
  for (const subresource of subresources) {
    const content = contentOf(subresource);
    const usage = usageOf(subresource);
    const { lastCopy } = content;
    content.resumed();
    if (content.state === 'gpuDirty' || content.recipe.some((step) => broken.has(step))) {
      if (usage.continuousAt(frame)) {
        content.rolledBack(lastCopy ? [lastCopy] : content.steps.filter((step) => !broken.has(step)));
      } else if (lastCopy && usage.periodicAt(frame)) {
        content.rolledBack([lastCopy], usage.deadlineFrom(frame));
      } else {
        loseContent(subresource);
        queue.cancel(subresource);
      }
    }
    // Putting a renderbuffer's content back takes a draw, and most are never used again without a clear.
    const copied = content.steps.length === 1 && content.steps[0] === content.lastCopy;
    if (copied && subresource.resource instanceof Renderbuffer) content.postponed();
  }
}

// How a read-back enters a recipe.
import type { Pixels, PixelsCommand } from '../replay/commands.ts';
import { directTarget } from '../replay/pixels.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { Transfer } from '../webgl/formats.ts';
import { allocationsOf, contentOf, usageOf } from './records.ts';
import { newStep, UNKNOWN } from './step.ts';

/**
 * The copy takes its place in the recipe at once, so that later writes build on it. Until it arrives it needs what it
 * replaces. Returns what to call with its pixels.
 */
export function expectCopy(subresource: Subresource, transfer: Transfer): (pixels: Pixels) => void {
  const content = contentOf(subresource);
  const usage = usageOf(subresource);
  const allocations = allocationsOf(subresource.resource);
  const command: PixelsCommand = {
    kind: 'pixels',
    subresource,
    pixels: null,
    texture: directTarget(subresource, transfer),
  };
  const copy = newStep(command, content.reproducible ? content.steps : [UNKNOWN]);
  copy.depth = 0;
  content.recorded(copy);
  return (pixels) => {
    command.pixels = pixels;
    copy.needs = allocations;
    if (usage.drawn && !usage.transient) content.copied(copy);
  };
}

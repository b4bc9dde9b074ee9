// How a read-back enters a recipe.
import type { RetainedBytes } from '../memory/bytes.ts';
import type { Command, Pixels } from '../replay/commands.ts';
import { directTarget } from '../replay/pixels.ts';
import type { Buffer } from '../state/buffer.ts';
import type { Subresource } from '../state/image-resource.ts';
import { BUFFER_ENCODING, encodingFor } from './patches.ts';
import { allocationsOf, contentOf, type Target, usageOf } from './records.ts';
import { Step, UNKNOWN } from './step.ts';

/**
 * The copy takes its place in the recipe at once, so that later writes build on it. Until it arrives it needs what it
 * replaces. If that is an upload, the copy becomes that very step, and so mends all that was made from it.
 */
function expectCopy(target: Target, allocations: readonly Step[]): (command: Command, encoding: number) => void {
  const content = contentOf(target);
  const usage = usageOf(target);
  const { head, reproducible } = content;
  const behind = reproducible ? head : UNKNOWN;
  const copy = behind?.rect ? behind : new Step({ kind: 'copyInFlight' }, behind ? [behind] : []);
  copy.shared = true;
  copy.provisional = false;
  copy.logBytes = copy.patchBytes = 0;
  copy.at = usage.writes.at;
  content.recorded(copy);
  return (command, encoding) => {
    copy.command.data?.copied?.();
    copy.becomeCopy(command, allocations, encoding);
    if (!usage.transient) content.copied(copy);
  };
}

/** Returns what to call with the pixels. */
export function expectPixels(
  subresource: Subresource,
  { transfer, rowsPerBand }: Pixels<unknown>,
): (bands: RetainedBytes[]) => void {
  const arrive = expectCopy(subresource, allocationsOf(subresource.resource));
  const texture = directTarget(subresource, transfer);
  const encoding = texture ? encodingFor(transfer.format, transfer.type, false) : 0;
  return (bands) =>
    arrive({ kind: 'pixels', subresource, pixels: { transfer, rowsPerBand, bands }, texture }, encoding);
}

/** Returns what to call with the bytes. */
export function expectBytes(buffer: Buffer): (bands: RetainedBytes[]) => void {
  const { size, usage } = buffer;
  const arrive = expectCopy(buffer, []);
  return (bands) => arrive({ kind: 'bufferCopy', buffer, size, usage, bands }, BUFFER_ENCODING);
}

// When each changed buffer or subresource should be read back.
import { Buffer } from '../state/buffer.ts';
import { LOG_MAX_BYTES } from '../tracking/gpu-writes.ts';
import { contentOf, type Target, usageOf } from '../tracking/records.ts';
import { pixelBytes } from '../webgl/formats.ts';
import { area } from '../webgl/rect.ts';

/** How long something must rest before it is copied: briefly if nothing else could bring it back. */
export const REST_MS = { unsaved: 50, streamed: 100, recorded: 250, undecided: 1000 };
/** What is written again and again rests only once it has missed its turn. */
const MISSED_TURNS = 2.5;
/** What never rests is copied at an interval, or more rarely if that would read more than the rate. */
const RECORDED = { intervalMs: 1000, bytesPerMs: 4000 };
/** The app will upload these again, so a copy has only to stand in for a few frames. */
const UPLOADED = { intervalMs: 250, bytesPerMs: 1000 };
/** Drawing that is not recorded is lost since its last copy. More than this would pass through the disk each time. */
const UNRECORDED = { intervalMs: 600, bytes: 16 * 2 ** 20 };

export function sizeOf(it: Target): number {
  if (it instanceof Buffer) return it.size;
  const { transfer } = it;
  return transfer ? area(it) * pixelBytes(transfer.format, transfer.type) : 0;
}

export const totalSizeOf = (all: readonly Target[]): number => all.reduce((sum, it) => sum + sizeOf(it), 0);

export function neverRests(it: Target, frame: number): boolean {
  const usage = usageOf(it);
  return usage.writes.busyAt(frame) || usage.periodicAt(frame);
}

function restsAt(it: Target, frame: number): number {
  const { state, streamed, head } = contentOf(it);
  const { writes, undecided } = usageOf(it);
  const unsaved = state === 'gpuDirty' || head?.provisional;
  const rest = REST_MS[streamed ? 'streamed' : undecided ? 'undecided' : unsaved ? 'unsaved' : 'recorded'];
  return writes.at + Math.max(rest, neverRests(it, frame) ? MISSED_TURNS * writes.gapMs : 0);
}

/** One time for each of `changed`. `since` says when its oldest write that has no copy was made. */
export function dueTimes(changed: readonly Target[], since: (it: Target) => number, frame: number): number[] {
  const oldest = (all: readonly Target[]): number => all.reduce((first, it) => Math.min(first, since(it)), Infinity);
  // A copy of what is replaced in every frame would be out of date before it arrived.
  const isStream = (it: Target): boolean => contentOf(it).streamed && !usageOf(it).periodicAt(frame);
  const lasting = changed.filter((it) => !isStream(it));
  const { intervalMs, bytesPerMs } = lasting.every((it) => contentOf(it).streamed) ? UPLOADED : RECORDED;
  const periodic = oldest(lasting) + Math.max(intervalMs, totalSizeOf(lasting) / bytesPerMs);

  // Targets that are drawn from one another must be copied at one moment.
  const busy = lasting.filter((it) => usageOf(it).writes.busyAt(frame));
  const unrecorded = busy.filter((it) => contentOf(it).state === 'gpuDirty' && usageOf(it).continuousAt(frame));
  const logIsLong = (it: Target): boolean => {
    const content = contentOf(it);
    return content.reproducible && (content.head?.logBytes ?? 0) > LOG_MAX_BYTES / 2;
  };
  let together = busy.some(logIsLong) ? 0 : Infinity;
  if (totalSizeOf(busy) <= UNRECORDED.bytes) together = Math.min(together, oldest(unrecorded) + UNRECORDED.intervalMs);

  return changed.map((it) => {
    if (isStream(it)) return restsAt(it, frame);
    const soonest = usageOf(it).writes.busyAt(frame) ? together : logIsLong(it) ? 0 : Infinity;
    return Math.min(restsAt(it, frame), periodic, soonest);
  });
}

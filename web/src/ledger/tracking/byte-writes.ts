// What is kept of the arrays that an app writes to buffers and textures. It costs in proportion to the app's own call.
import { budget } from '../memory/budget.ts';
import { RetainedBytes } from '../memory/bytes.ts';
import { Pin } from '../memory/retained.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import { dataOf } from '../replay/commands.ts';
import { Buffer } from '../state/buffer.ts';
import { area, covers, type Rect } from '../webgl/rect.ts';
import type { CpuWrites } from './cpu-writes.ts';
import type { FailedReads } from './failed-reads.ts';
import type { Frames } from './frames.ts';
import { commandFor, copyRows, fold, pixelBytesOf, type Rows } from './patches.ts';
import { contentOf, type Target, usageOf } from './records.ts';
import { retainedBy, Step, withNeeds } from './step.ts';

/** Below this, a copy costs less than a read-back would. */
const ALWAYS_KEPT_BYTES = 2 ** 18;
/** Of an array this large that is rewritten in every frame, a version is kept only now and then. */
const STREAM = { bytes: 2 ** 20, keptEveryMs: 500 };

export class ByteWrites {
  /** Their earlier bytes are on their way from the disk, to be folded. */
  private readonly loading = new WeakSet<Target>();

  constructor(
    private readonly frames: Frames,
    private readonly capabilities: Capabilities,
    private readonly cpuWrites: CpuWrites,
    private readonly failedReads: FailedReads,
  ) {}

  /** Copies at once, since an app may reuse its array when the call returns. */
  write(target: Target, rect: Rect, encoding: number, rows: Rows): void {
    if (covers(rect, target)) this.replace(target, rect, encoding, rows);
    else this.patch(target, rect, encoding, rows);
    if (!this.failedReads.any) return;
    const { source, start, stride } = rows;
    const last = start + (rect.height - 1) * stride;
    const bytes = source.subarray(Math.min(start, last), Math.max(start, last) + rect.width * pixelBytesOf(encoding));
    if (this.failedReads.includes(bytes)) this.cpuWrites.addLost(target, target.label);
  }

  private replace(target: Target, rect: Rect, encoding: number, rows: Rows): void {
    const { frames, cpuWrites } = this;
    const { head } = contentOf(target);
    const size = area(rect) * pixelBytesOf(encoding);
    cpuWrites.beginWhole(target);
    const array = head && writableArrayOf(head, rect, encoding, frames.now);
    const optional = size >= ALWAYS_KEPT_BYTES && !frames.outage && this.canReadBack(target);
    if (optional && head && size >= STREAM.bytes && usageOf(target).uploads.busyAt(frames.frame)) {
      const due = frames.now - head.at >= STREAM.keptEveryMs && (array || budget().room >= size);
      if (!due && !head.provisional && dataOf(head.command).length) {
        cpuWrites.skipWhole(target);
        return;
      }
    }
    if (array?.length === size) {
      copyRows(rows, array, rect, rect, encoding);
      cpuWrites.addWhole(target, head as Step, size);
    } else if (optional && !budget().admits(size)) {
      cpuWrites.addUnkept(target, rect);
    } else {
      cpuWrites.addWhole(target, stepFor(target, rect, encoding, rows, []), size);
    }
  }

  private patch(target: Target, rect: Rect, encoding: number, rows: Rows): void {
    const { frames, cpuWrites } = this;
    if (!cpuWrites.beginPart(target)) return;
    const content = contentOf(target);
    const pixelBytes = pixelBytesOf(encoding);
    const size = area(target) * pixelBytes;
    const bytes = area(rect) * pixelBytes;
    let { head } = content;
    let array = head && writableArrayOf(head, rect, encoding, frames.now);
    const long = !array && (head?.patchBytes ?? 0) + bytes > size / 2 && !this.loading.has(target);
    if (long) {
      const folded = (budget().admits(size) || !this.canReadBack(target)) && fold(target, head, encoding);
      if (folded) {
        head = folded;
        array = writableArrayOf(folded, rect, encoding, frames.now);
        cpuWrites.addFolded(target, folded, size);
      }
    }
    if (head && array) {
      copyRows(rows, array, rect, head.rect as Rect, encoding);
      head.at = frames.now;
    } else {
      const step = stepFor(target, rect, encoding, rows, head ? [head] : []);
      const readable = this.canReadBack(target);
      // This keeps each later patch from going through a chain that cannot be folded.
      if (long && readable) step.encoding = 0;
      cpuWrites.addPart(target, step, bytes, size, readable);
      if (long && !readable && step.encoding) void this.foldFromDisk(target, step, size);
    }
  }

  /** No read-back will end this chain of patches, so the bytes under it must come back into memory. */
  private async foldFromDisk(target: Target, { encoding }: Step, size: number): Promise<void> {
    const content = contentOf(target);
    const pin = new Pin(retainedBy(withNeeds(content.recipe)));
    this.loading.add(target);
    await pin.load().finally(() => this.loading.delete(target));
    const { head } = content;
    if (head?.ownBytes && content.reproducible) {
      const folded = fold(target, head, encoding);
      if (folded) this.cpuWrites.addFolded(target, folded, size);
      else head.encoding = 0;
    }
    pin.release();
  }

  private canReadBack(target: Target): boolean {
    return target instanceof Buffer ? this.capabilities.canReadBuffers : this.capabilities.canReadUpload(target);
  }
}

/** The step's own bytes, if they span `rect` and nothing needs them as they are. */
function writableArrayOf(step: Step, rect: Rect, encoding: number, now: number): Uint8Array | null {
  if (step.shared || step.encoding !== encoding || !covers(step.rect as Rect, rect)) return null;
  return (step.command.data as RetainedBytes | null | undefined)?.writable(now) ?? null;
}

function stepFor(target: Target, rect: Rect, encoding: number, rows: Rows, needs: Step[]): Step {
  const rowBytes = rect.width * pixelBytesOf(encoding);
  const { source, start, stride } = rows;
  let data: RetainedBytes;
  if (stride === rowBytes) {
    data = RetainedBytes.copyOf(source.subarray(start, start + rowBytes * rect.height));
  } else {
    data = new RetainedBytes(new Uint8Array(rowBytes * rect.height));
    copyRows(rows, data.value as Uint8Array, rect, rect, encoding);
  }
  const step = new Step(commandFor(target, rect, encoding, data), needs, rect);
  step.encoding = encoding;
  return step;
}

import { nextTask } from './gl.ts';
import type { Origin } from './sources/files.ts';

/** Closing an image gives its pages back to the system, which takes a moment. */
const DROPS_A_TASK = 32;
const MIB = 2 ** 20;
/** A thirty-second of the device's memory. Chromium reports at most 8 GiB, and nothing on an insecure page. */
const DEFAULT_BYTES = Math.min((globalThis.navigator as { deviceMemory?: number })?.deviceMemory ?? 4, 8) * 32 * MIB;

/** Something that can give memory back. */
export interface Droppable {
  readonly bytes: number;
  readonly origin: Origin | null;
  readonly loans: number;
  /** Makes sure of what it can get again. */
  prepare(signal: AbortSignal): Promise<void>;
  /** Lets go of what it can make again from bytes that it keeps. */
  dropDecoded?(): void;
  /** Lets go of what it can read again. */
  dropBytes(): void;
}

export interface Spender {
  readonly bytes: number;
  droppables(): Droppable[];
}

/** Every ledger of the page. */
export const spenders = new Set<Spender>();
let budgetBytes = DEFAULT_BYTES;

/** Sets how much the page may keep in memory for recovery. */
export function setBudget(bytes: number): void {
  if (!(bytes >= 0)) throw new RangeError(`budgetBytes must be a number of bytes, not ${bytes}`);
  budgetBytes = bytes;
}

/** Negative when the page is over its budget. */
export function roomInBudget(): number {
  return [...spenders].reduce((room, spender) => room - spender.bytes, budgetBytes);
}

/** Drops decoded images, and then copies of files, until the page is within its budget or nothing more can go. */
export async function enforceBudget(signal: AbortSignal): Promise<void> {
  if (roomInBudget() >= 0) return;
  const droppables = [...spenders].flatMap((spender) => spender.droppables());
  await Promise.all(droppables.map((droppable) => droppable.prepare(signal)));
  let room = roomInBudget();
  const drop = async (what: 'dropDecoded' | 'dropBytes'): Promise<void> => {
    for (const [index, droppable] of droppables.entries()) {
      if (room < 0 && index % DROPS_A_TASK === DROPS_A_TASK - 1) await nextTask();
      if (room >= 0 || signal.aborted) return;
      room += droppable.bytes;
      if (!droppable.loans) droppable[what]?.();
      room -= droppable.bytes;
    }
  };
  droppables.sort((a, b) => b.bytes - a.bytes);
  await drop('dropDecoded');
  // A file is read again from its start, and only as far as need be.
  droppables.sort((a, b) => (a.origin?.remote.offset ?? 0) - (b.origin?.remote.offset ?? 0));
  await drop('dropBytes');
}

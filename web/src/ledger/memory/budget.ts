import type { Origin } from './origin.ts';
import type { Retained } from './retained.ts';

const MIB = 2 ** 20;
/** A thirty-second of the device's memory. Chromium reports at most 8 GiB, and nothing on an insecure page. */
const DEFAULT_BYTES = Math.min((globalThis.navigator as { deviceMemory?: number })?.deviceMemory ?? 4, 8) * 32 * MIB;

/** Data that can leave memory if a file holds the same bytes. */
export interface Evictable extends Retained {
  readonly origin: Origin | null;
  /** Makes sure of what it can get again. */
  verifyOrigin(signal: AbortSignal): Promise<void>;
  evict(): void;
}

/** Lists what one ledger retains. */
export type Account = () => Retained[];

interface Budget {
  bytes: number;
  readonly accounts: Set<Account>;
}

const BUDGET = Symbol.for('scenerevive.budget');

/** One for the page, however many bundles hold a copy of this module. */
function budget(): Budget {
  const scope = globalThis as { [BUDGET]?: Budget };
  scope[BUDGET] ??= { bytes: DEFAULT_BYTES, accounts: new Set() };
  return scope[BUDGET];
}

/** Sets how much the page may keep in memory for recovery. */
export function setBudget(bytes: number): void {
  if (!(bytes >= 0)) throw new RangeError(`budgetBytes must be a number of bytes, not ${bytes}`);
  budget().bytes = bytes;
}

export function openAccount(account: Account): void {
  budget().accounts.add(account);
}

export function closeAccount(account: Account): void {
  budget().accounts.delete(account);
}

export function totalBytes(data: readonly Retained[]): number {
  return data.reduce((sum, one) => sum + one.bytes, 0);
}

const allRetained = (): Retained[] => [...budget().accounts].flatMap((account) => account());

/** Negative when the page is over its budget. */
export function roomInBudget(): number {
  return budget().bytes - totalBytes(allRetained());
}

/** Evicts copies of files until the page is within its budget, or nothing more can go. */
export async function enforceBudget(signal: AbortSignal): Promise<void> {
  if (roomInBudget() >= 0) return;
  const evictable = allRetained().filter((one): one is Evictable => 'evict' in one);
  await Promise.all(evictable.map((one) => one.verifyOrigin(signal)));
  // A file is read again from its start, and only as far as need be.
  const offsetOf = ({ origin }: Evictable): number => origin?.remote.offset ?? 0;
  evictable.sort((a, b) => offsetOf(a) - offsetOf(b) || b.bytes - a.bytes);
  let room = roomInBudget();
  for (const one of evictable) {
    if (room >= 0 || signal.aborted) return;
    room += one.bytes;
    if (!one.pins) one.evict();
    room -= one.bytes;
  }
}

import { readFile } from 'node:fs/promises';
import type { BenchPage } from '../browser.ts';

export interface Memory {
  /** After a garbage collection. */
  heldMb: number;
  /** Each process's own peak since it began, added up. */
  peakMb: number;
}

/**
 * The memory of all the browser's processes, or null off Linux. Blobs live in the browser process, and a software
 * renderer's textures in the GPU process. A graphics card's memory is not counted.
 */
export async function measureMemory({ browser, page }: BenchPage): Promise<Memory | null> {
  if (process.platform !== 'linux') return null;
  await page.requestGC();
  await page.requestGC();
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  const memory = { heldMb: 0, peakMb: 0 };
  for (const { id } of processInfo) {
    // Mapped files are left out: their share depends on which other browsers are running.
    memory.heldMb += await megabytes(id, 'smaps_rollup', /^Pss_(?:Anon|Shmem):\s+(\d+)/gm);
    memory.peakMb += await megabytes(id, 'status', /^VmHWM:\s+(\d+)/gm);
  }
  return memory;
}

async function megabytes(pid: number, file: string, fields: RegExp): Promise<number> {
  // A utility process may have ended since it was listed.
  const text = await readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  return [...text.matchAll(fields)].reduce((sum, [, kibibytes]) => sum + (Number(kibibytes) * 1024) / 1e6, 0);
}

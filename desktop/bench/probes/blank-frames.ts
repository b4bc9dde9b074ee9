import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { difference, drawnShare, isBlank } from '../../src/pictures.ts';
import { until } from '../../src/wait.ts';

export interface Blanks {
  /** The browser makes a frame only when something changes, so one blank frame can stand for a long time. */
  blankFrames: number;
  blankMs: number;
  /** From the fault to the first recorded frame. The compositor and its recorder die with the GPU process. */
  noFrameMs: number;
}

interface Frame {
  png: Buffer;
  atMs: number;
}

/** Small frames, and no limit that matters on those in flight, so that the browser has no reason to drop one. */
const SCREENCAST = { format: 'png', maxWidth: 160, maxHeight: 120, maxFramesInFlight: 1000 } as const;
/** For the last frames to reach the screen and the recorder. */
const DRAIN_MS = 500;

/** Records the frames that the browser shows during `outage`, and counts those with neither picture nor poster. */
export async function countBlanks(page: Page, outage: () => Promise<unknown>): Promise<Blanks> {
  const frames: Frame[] = [];
  const session = await page.context().newCDPSession(page);
  session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    frames.push({ png: Buffer.from(data, 'base64'), atMs: (metadata.timestamp ?? Number.NaN) * 1000 });
    // The page may have closed by now.
    session.send('Page.screencastFrameAck', { sessionId }).catch(() => {});
  });
  await session.send('Page.startScreencast', SCREENCAST);
  const { png: picture } = await until('the first recorded frame', () => frames[0]);
  if (isBlank(picture)) throw new Error('the picture was blank before the fault');
  const startMs = Date.now();
  await outage();
  await sleep(DRAIN_MS);
  await session.detach();
  const endMs = Date.now();
  const shown = frames.filter(({ atMs }) => atMs >= startMs).sort((a, b) => a.atMs - b.atMs);
  if (shown.length === 0) throw new Error('no frame was recorded after the fault');

  // A poster is lossy, so a frame is blank only once half of what was drawn has gone.
  const limit = drawnShare(picture) / 2;
  const blanks = { blankFrames: 0, blankMs: 0, noFrameMs: shown[0].atMs - startMs };
  for (const [index, { png, atMs }] of shown.entries()) {
    if (difference(picture, png) <= limit) continue;
    blanks.blankFrames++;
    blanks.blankMs += (shown[index + 1]?.atMs ?? endMs) - atMs;
  }
  return blanks;
}

// When posters are made and checkpoints are sent, on a fake clock and with no browser.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SnapshotScheduler } from '../src/view/snapshot-scheduler.ts';

const FRAME_MS = 16;

vi.mock('../src/dom/poster.ts', () => ({
  makePoster: (_, { frame }) =>
    new Promise((resolve) => setTimeout(resolve, 50, { image: frame, stored: `#${frame}` })),
  releasePosters: () => {},
}));

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('requestAnimationFrame', (callback) => setTimeout(callback, FRAME_MS));
  vi.stubGlobal('cancelAnimationFrame', clearTimeout);
  vi.stubGlobal('createImageBitmap', async ({ frame }) => ({ frame, close() {} }));
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function createView(canRequestFrames) {
  const view = {
    frame: 0,
    camera: 0,
    poster: undefined,
    sent: [],
    draw() {
      view.frame++;
      view.scheduler.frameDrawn();
    },
    async drawFor(ms, moveCamera) {
      for (let passed = 0; passed < ms; passed += FRAME_MS) {
        if (moveCamera) view.camera++;
        view.draw();
        await vi.advanceTimersByTimeAsync(FRAME_MS);
      }
    },
  };
  view.scheduler = new SnapshotScheduler({
    canvas: () => view,
    fingerprint: () => `${view.camera}\n${view.state}`,
    requestFrame: canRequestFrames ? () => requestAnimationFrame(view.draw) : undefined,
    backdrop: () => '#fff',
    onPoster: (image) => Object.assign(view, { poster: image }),
    sendCheckpoint: (poster) => view.sent.push({ camera: view.camera, poster }),
  });
  return view;
}

test('after a gesture the poster and the checkpoint are of the last frame, and no timer is left', async () => {
  const view = createView(true);
  await view.drawFor(1000, true);
  expect(view.scheduler.settled).toBe(false);
  await vi.advanceTimersByTimeAsync(2000);
  expect(view.poster).toBe(view.frame);
  expect(view.sent.at(-1)).toEqual({ camera: view.camera, poster: `#${view.frame}` });
  expect([view.scheduler.settled, vi.getTimerCount()]).toEqual([true, 0]);
});

test('a page that cannot be asked for a frame gets a poster from the last 100 ms of a gesture', async () => {
  const view = createView(false);
  view.draw();
  await vi.advanceTimersByTimeAsync(2000);
  for (const gestureMs of [500, 700, 1000]) {
    await view.drawFor(gestureMs, false);
    await vi.advanceTimersByTimeAsync(2000);
    expect((view.frame - view.poster) * FRAME_MS).toBeLessThanOrEqual(100);
  }
  expect([view.scheduler.settled, vi.getTimerCount()]).toEqual([true, 0]);
});

test('a loop that never rests is settled, renews its poster, and sends one at most every 5 s', async () => {
  const view = createView(true);
  await view.drawFor(2000, false);
  view.sent.length = 0;
  await view.drawFor(20_000, false);
  expect(view.scheduler.settled).toBe(true);
  expect((view.frame - view.poster) * FRAME_MS).toBeLessThan(3500);
  expect(view.sent.length).toBeOneOf([3, 4]);
});

test('a choice is sent with the next poster, even while the camera never rests', async () => {
  const view = createView(true);
  await view.drawFor(500, true);
  for (const state of ['linen', 'wool', 'velvet']) {
    view.state = state;
    view.sent.length = 0;
    await view.drawFor(2000, true);
    expect(view.sent.length).toBeGreaterThan(0);
  }
});

test('an outage cancels the timer, and the first frame after it becomes the poster', async () => {
  const view = createView(true);
  await view.drawFor(500, false);
  await vi.advanceTimersByTimeAsync(100);
  view.scheduler.stop();
  expect([view.scheduler.settled, vi.getTimerCount()]).toEqual([false, 0]);
  view.draw();
  await vi.advanceTimersByTimeAsync(60);
  expect(view.poster).toBe(view.frame);
});

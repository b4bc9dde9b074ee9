import { type EncodedPoster, POSTER_WORKER, type PosterJob } from './poster-worker.ts';

export interface Poster {
  /** An `<img>`, because a GPU crash empties canvases and bitmaps. */
  image: HTMLImageElement;
  stored?: string;
}

/** A worker's garbage is collected only after tens of megabytes, and its Blobs lie in the browser's process. */
const JOBS_PER_WORKER = 16;

const users = new Set<object>();
const jobs = new Map<number, (result?: EncodedPoster) => void>();
let worker: Worker | undefined;
let refused = false;
let lastJob = 0;

/** Encodes a frame off the main thread. Gives nothing for an empty frame, or where the page forbids workers. */
export async function makePoster(user: object, bitmap: ImageBitmap, backdrop?: string): Promise<Poster | undefined> {
  users.add(user);
  const result = await encode({ id: ++lastJob, bitmap, backdrop }).catch(() => undefined);
  bitmap.close();
  if (!result?.picture) return undefined;
  const image = await loadImage(URL.createObjectURL(result.picture));
  return image && { image, stored: result.stored };
}

/** Resolves once the image can be painted in the very next frame. */
export function loadImage(url: string): Promise<HTMLImageElement | undefined> {
  const image = new Image();
  image.decoding = 'sync';
  image.alt = '';
  return new Promise((resolve) => {
    image.onload = image.onerror = (): void => {
      image.onload = image.onerror = null;
      URL.revokeObjectURL(url);
      resolve(image.naturalWidth > 0 ? image : undefined);
    };
    image.src = url;
  });
}

/** The worker ends with its last user. */
export function releasePosters(user: object): void {
  if (users.delete(user) && users.size === 0) stopWorker();
}

function encode(job: PosterJob): Promise<EncodedPoster | undefined> {
  return new Promise((resolve) => {
    if (refused) return resolve(undefined);
    worker ??= startWorker();
    worker.postMessage(job, [job.bitmap]);
    jobs.set(job.id, resolve);
  });
}

function startWorker(): Worker {
  const url = URL.createObjectURL(new Blob([POSTER_WORKER], { type: 'text/javascript' }));
  const started = new Worker(url);
  let answered = 0;
  URL.revokeObjectURL(url);
  started.onmessage = ({ data }: MessageEvent<EncodedPoster>): void => {
    jobs.get(data.id)?.(data);
    jobs.delete(data.id);
    if (++answered >= JOBS_PER_WORKER && !jobs.size) stopWorker();
  };
  started.onerror = (): void => {
    console.warn('SceneRevive: no posters. The page\'s Content-Security-Policy must allow "worker-src blob:".');
    refused = true;
    stopWorker();
  };
  return started;
}

function stopWorker(): void {
  worker?.terminate();
  worker = undefined;
  for (const finish of jobs.values()) finish();
  jobs.clear();
}

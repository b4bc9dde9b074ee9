import { POSTER_JPEG_MAX_BYTES } from '../generated/wire.ts';

export interface PosterJob {
  id: number;
  bitmap: ImageBitmap;
  /** The colour behind the view, for the stored JPEG. Absent when nothing is stored. */
  backdrop?: string;
}

export interface EncodedPoster {
  id: number;
  /** Absent for an empty frame, which is what a dying context gives. */
  picture?: Blob;
  /** A JPEG data URL that fits a checkpoint. */
  stored?: string;
}

// Text, not a function's source: an app's compiler may rewrite a function to call helpers that a worker lacks.
// The canvases read frequently so that they live in main memory, and outlast the GPU process.
// They are emptied after use, since the collector would let many gather.
// Only at quality 1 does Chromium keep the colours of edges, so that the swap to the poster goes unseen.
export const POSTER_WORKER = `
const canvases = [];
const draw = (source, longest) => {
  const scale = Math.min(1, longest / Math.max(source.width, source.height));
  const canvas = new OffscreenCanvas(Math.ceil(source.width * scale), Math.ceil(source.height * scale));
  canvases.push(canvas);
  const context = canvas.getContext('2d', { willReadFrequently: true });
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return context;
};
const store = async (canvas, backdrop) => {
  for (let longest = 960; ; longest *= 0.7) {
    const context = draw(canvas, longest);
    context.globalCompositeOperation = 'destination-over';
    for (context.fillStyle of [backdrop, '#fff']) context.fillRect(0, 0, 960, 960);
    const jpeg = await context.canvas.convertToBlob({ type: 'image/jpeg', quality: 0.75 });
    if (jpeg.size <= ${POSTER_JPEG_MAX_BYTES}) return new FileReaderSync().readAsDataURL(jpeg);
  }
};
const encode = async ({ bitmap, backdrop }) => {
  const { canvas } = draw(bitmap, 2048);
  bitmap.close();
  const probe = draw(canvas, 128);
  const pixels = new Uint32Array(probe.getImageData(0, 0, probe.canvas.width, probe.canvas.height).data.buffer);
  if (pixels.every((pixel) => pixel === pixels[0] && !(pixel & 0xffffff))) return {};
  const opaque = pixels.every((pixel) => pixel >>> 24 === 255);
  const picture = await canvas.convertToBlob({ type: opaque ? 'image/jpeg' : 'image/png', quality: 1 });
  return { picture, stored: backdrop && (await store(canvas, backdrop)) };
};
let jobs = 0;
onmessage = async ({ data }) => {
  jobs++;
  postMessage({ id: data.id, ...(await encode(data).catch(() => {})) });
  if (!--jobs) for (const canvas of canvases.splice(0)) canvas.width = 0;
};
`.replace(/\n */g, '');

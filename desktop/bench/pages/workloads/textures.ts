// Workloads that upload pixels.
import { CanvasTexture, DataTexture, FloatType, LinearFilter, RedFormat, Texture, Vector2 } from 'three';
import { panel, random, type Workload } from './workload.ts';

/** A scrolling plot: each frame writes one more row of a float texture, and the app keeps none of the rows. */
export const spectrogram: Workload = {
  usual: 400,
  unit: 'rows',
  start({ renderer, scene, size }) {
    const bins = 2048;
    const history = new DataTexture(null, bins, size, RedFormat, FloatType);
    const levels = new Float32Array(bins);
    const row = new DataTexture(levels, bins, 1, RedFormat, FloatType);
    history.source.dataReady = false;
    history.needsUpdate = true;
    scene.add(panel(history));
    return (frame) => {
      for (let bin = 0; bin < bins; bin++) levels[bin] = Math.abs(random());
      renderer.copyTextureToTexture(row, history, null, new Vector2(0, frame % size));
    };
  },
};

/** A dashboard of dials on 2D canvases of 256 x 256. Each is drawn anew in every 30th frame. */
export const gauges: Workload = {
  usual: 6,
  unit: 'dials',
  start({ scene, size }) {
    const dials = Array.from({ length: size }, (_, index) => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 256, height: 256 });
      const texture = new CanvasTexture(canvas);
      scene.add(panel(texture, index, size));
      return { texture, pen: canvas.getContext('2d') as CanvasRenderingContext2D };
    });
    return (frame) => {
      for (let index = frame % 30; index < size; index += 30) {
        const { texture, pen } = dials[index];
        pen.reset();
        Object.assign(pen, { strokeStyle: 'orange', fillStyle: 'white', lineWidth: 24, font: '48px sans-serif' });
        pen.arc(128, 128, 100, 0, 4 + 2 * random());
        pen.stroke();
        pen.fillText(String(frame), 80, 144);
        texture.needsUpdate = true;
      }
    };
  },
};

/** A wall of 1024 x 1024 photographs, one of which changes twice a second. The app closes each bitmap once it is up. */
export const gallery: Workload = {
  usual: 6,
  unit: 'photographs',
  async start({ renderer, scene, size }) {
    const pixels = new ImageData(1024, 1024);
    const words = new Uint32Array(pixels.data.buffer);
    for (let at = 0; at < words.length; at++) words[at] = Math.imul(at >> 3, 0x9e3779b1) | 0xff000000;
    const panels = Array.from({ length: size }, (_, index) => panel(null, index, size));
    async function hang(index: number): Promise<void> {
      words.copyWithin(0, 1);
      const bitmap = await createImageBitmap(pixels);
      const texture = Object.assign(new Texture(bitmap), {
        minFilter: LinearFilter,
        generateMipmaps: false,
        needsUpdate: true,
      });
      renderer.initTexture(texture);
      bitmap.close();
      const { material } = panels[index];
      material.map?.dispose();
      material.map = texture;
    }
    for (let index = 0; index < size; index++) await hang(index);
    scene.add(...panels);
    return (frame) => {
      if (frame % 30 === 29) void hang(Math.floor(frame / 30) % size);
    };
  },
};

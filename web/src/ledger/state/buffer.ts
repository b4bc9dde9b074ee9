import { GL } from '../webgl/gl.ts';
import type { Rect } from '../webgl/rect.ts';
import { Resource, type Tracked } from './resource.ts';

/** Its bytes count as the pixels of one row. */
export class Buffer extends Resource<WebGLBuffer> implements Rect, Tracked {
  readonly x = 0;
  readonly y = 0;
  readonly height = 1;
  /** Where it was first bound. That fixes whether it holds indices, and a driver may place it by that. */
  target = 0;
  usage: number = GL.STATIC_DRAW;
  size = 0;
  tracking: object | null = null;

  constructor() {
    super('Buffer');
  }

  get width(): number {
    return this.size;
  }

  get forIndices(): boolean {
    return this.target === GL.ELEMENT_ARRAY_BUFFER;
  }

  /** The app has said that it will read what the GPU writes to it. */
  get forReading(): boolean {
    const { usage } = this;
    return usage === GL.STREAM_READ || usage === GL.DYNAMIC_READ || usage === GL.STATIC_READ;
  }
}

/** A buffer on an indexed binding point. Without a size it is the whole buffer. */
export interface BufferRange {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly size?: number;
}

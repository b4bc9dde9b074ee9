import type { Buffer } from './buffer.ts';
import { Resource } from './resource.ts';

export interface Pointer {
  readonly buffer: Buffer | null;
  readonly size: number;
  readonly type: number;
  readonly normalized: boolean;
  readonly stride: number;
  readonly offset: number;
  readonly integer: boolean;
}

export interface Attribute {
  readonly enabled?: boolean;
  readonly divisor?: number;
  readonly pointer?: Pointer;
}

export interface VertexLayout {
  readonly attributes: readonly (Attribute | undefined)[];
  readonly indices: Buffer | null;
}

export class VertexArray extends Resource<WebGLVertexArrayObject> implements VertexLayout {
  readonly attributes: (Attribute | undefined)[] = [];
  indices: Buffer | null = null;
  #snapshot: VertexLayout | null = null;

  constructor(builtIn = false) {
    super('VertexArray', 'VertexArrayObject');
    this.bound = builtIn;
  }

  change(index: number, change: Attribute): void {
    this.attributes[index] = { ...this.attributes[index], ...change };
    this.#snapshot = null;
  }

  /** What a draw reads now. It is the same object until that changes. */
  snapshot(): VertexLayout {
    if (this.#snapshot?.indices !== this.indices) {
      const attributes = this.attributes.map((attribute) => (attribute?.enabled ? attribute : undefined));
      this.#snapshot = { attributes, indices: this.indices };
    }
    return this.#snapshot as VertexLayout;
  }

  detach(buffer: Buffer): void {
    if (this.indices === buffer) this.indices = null;
    this.attributes.forEach((attribute, index) => {
      if (attribute?.pointer?.buffer === buffer)
        this.change(index, { pointer: { ...attribute.pointer, buffer: null } });
    });
  }

  override references(): (Buffer | null | undefined)[] {
    return [this.indices, ...this.attributes.map((attribute) => attribute?.pointer?.buffer)];
  }
}

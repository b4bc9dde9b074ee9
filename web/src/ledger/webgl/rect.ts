export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export function rectOf([x, y, width, height]: readonly unknown[]): Rect {
  return { x, y, width, height } as Rect;
}

export function area({ width, height }: Pick<Rect, 'width' | 'height'>): number {
  return width * height;
}

export function covers(outer: Rect, inner: Rect): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    outer.x + outer.width >= inner.x + inner.width &&
    outer.y + outer.height >= inner.y + inner.height
  );
}

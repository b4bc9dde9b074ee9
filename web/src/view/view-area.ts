import type { Area } from '../generated/wire.ts';

/** Where an element is, in fractions of the top window. Unknown inside a frame of another origin. */
export function areaOf(element: Element): Area | undefined {
  let { x, y, width, height } = element.getBoundingClientRect();
  let frame: Window = window;
  for (; frame.frameElement; frame = frame.parent) {
    const outer = frame.frameElement.getBoundingClientRect();
    x += outer.x + frame.frameElement.clientLeft;
    y += outer.y + frame.frameElement.clientTop;
  }
  if (frame !== top) return undefined;
  const { innerWidth: across, innerHeight: down } = frame;
  return across && down ? { x: x / across, y: y / down, width: width / across, height: height / down } : undefined;
}

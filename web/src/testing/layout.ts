// Where a view lies in the window, and what lies over it.
import { canvasesUnder } from './audit.ts';

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The largest canvas or frame. It stands for the view of a page that has none. */
export function largestDrawing(): Element {
  const size = (element: Element): number => element.clientWidth * element.clientHeight;
  const candidates = [...canvasesUnder(document), ...document.querySelectorAll('iframe')];
  return candidates.sort((first, second) => size(second) - size(first))[0] ?? document.documentElement;
}

/** Gives the part of the element that is then in the window. */
export function scrollIntoSight(element: Element): Area {
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left, box.top].map((edge) => Math.max(0, Math.ceil(edge)));
  const width = Math.floor(Math.min(box.right, innerWidth)) - x;
  const height = Math.floor(Math.min(box.bottom, innerHeight)) - y;
  return { x, y, width, height };
}

/** How many images can be seen over most of the element. A poster is one. */
export function countCoveringImages(element: Element): number {
  const box = element.getBoundingClientRect();
  const images = new Set([...document.images, ...(element.getRootNode() as ParentNode).querySelectorAll('img')]);
  return [...images].filter((image) => {
    const { left, right, top, bottom } = image.getBoundingClientRect();
    const width = Math.min(right, box.right) - Math.max(left, box.left);
    const height = Math.min(bottom, box.bottom) - Math.max(top, box.top);
    const seen = image.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });
    return seen && width > box.width / 2 && height > box.height / 2;
  }).length;
}

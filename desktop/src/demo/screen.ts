// Runs in the demo's window: shows the app's screen, and sends back what the user does to it.
import morphdom from 'morphdom';
import type { PointerAction } from '../arkweb/tab.ts';
import type { Gesture, Update } from './messages.ts';

const phone = document.getElementById('phone') as HTMLElement;
/** The Web component's picture. */
const frame = document.createElement('canvas');
frame.style.cssText = 'display:block;width:100%;height:100%';
const sizes = new ResizeObserver(([{ target }]) =>
  send({ kind: 'resize', size: { width: target.clientWidth, height: target.clientHeight } }),
);
const updates = new EventSource('updates');
let dragging = false;
let sending: Promise<unknown> = Promise.resolve();
let drawing = Promise.resolve();

function send(gesture: Gesture): void {
  sending = sending.then(() => fetch('gesture', { method: 'POST', body: JSON.stringify(gesture) })).catch(() => {});
}

/** Changes only what differs, so that the focus, a press and the scroll position outlast a redraw. */
function showTree(html: string): void {
  morphdom(phone, `<div>${html}</div>`, {
    childrenOnly: true,
    onBeforeNodeDiscarded: (node) => node !== frame,
    onBeforeElUpdated(shown, next): boolean {
      // A Scroll is laid out from its end.
      if (shown.dataset.atEnd === 'false' && next.dataset.atEnd === 'true') shown.scrollTop = 0;
      return true;
    },
  });
  const web = phone.querySelector('[data-web]');
  if (!web || frame.parentNode === web) return;
  web.append(frame);
  sizes.disconnect();
  sizes.observe(web);
}

function showEnd(): void {
  updates.close();
  document.body.classList.add('ended');
  for (const part of document.querySelectorAll<HTMLElement>('#phone, aside')) part.inert = true;
}

async function showFrame(jpeg: string): Promise<void> {
  const context = frame.getContext('2d');
  if (jpeg === '') return context?.reset();
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  Object.assign(frame, { width: image.width, height: image.height });
  context?.drawImage(image, 0, 0);
}

function inFrame({ clientX, clientY }: MouseEvent): { x: number; y: number } {
  const { left, top } = frame.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

function point(action: PointerAction, event: PointerEvent): void {
  if (!dragging) return;
  send({ kind: 'pointer', action, at: inFrame(event) });
  dragging = action !== 'mouseReleased';
}

updates.onerror = showEnd;
updates.onmessage = ({ data }): void => {
  const update: Update = JSON.parse(data);
  if ('html' in update) showTree(update.html);
  else drawing = drawing.then(() => showFrame(update.frame)).catch(() => {});
};
addEventListener('click', (event) => {
  const { click, fault } = (event.target as Element).closest<HTMLElement>('[data-click], [data-fault]')?.dataset ?? {};
  if (click !== undefined) send({ kind: 'click', id: click });
  if (fault !== undefined) send({ kind: 'fault', name: fault });
});
phone.addEventListener(
  'scroll',
  ({ target }) => {
    const { dataset, scrollTop } = target as HTMLElement;
    if (dataset.scroll !== undefined) send({ kind: 'scroll', key: dataset.scroll, atEnd: scrollTop > -1 });
  },
  { capture: true },
);
frame.addEventListener('pointerdown', (event) => {
  dragging = event.button === 0;
  point('mousePressed', event);
});
addEventListener('pointermove', (event) => point('mouseMoved', event));
addEventListener('pointerup', (event) => point('mouseReleased', event));
frame.addEventListener('wheel', (event) => {
  event.preventDefault();
  send({ kind: 'wheel', at: inFrame(event), deltaY: event.deltaY });
});

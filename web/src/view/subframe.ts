// A document in a frame. The app runs scripts only in the main frame, which passes its calls on as messages.

const PREFIX = '{"sceneRevive":["';

export function inSubframe(): boolean {
  return window !== top;
}

/** The authority cannot tell the origin of a `srcdoc`, `about:blank` or `blob:` frame, so its parent calls for it. */
export function callingWindow(): Window {
  let frame: Window = window;
  while (/^(about|blob):/.test(frame.location.protocol) && frame !== frame.parent) frame = frame.parent;
  return frame;
}

/** Hears the calls that are addressed to `documentId`, such as `setVisible(true)`. The page's listeners hear none. */
export function onAppCall(documentId: string, listener: (call: string) => void): void {
  const addressed = `${PREFIX}${documentId}","`;
  const onMessage = (event: MessageEvent): void => {
    const { data } = event;
    if (typeof data !== 'string' || !data.startsWith(PREFIX)) return;
    event.stopImmediatePropagation();
    if (data.startsWith(addressed)) listener(data.slice(addressed.length));
  };
  addEventListener('message', onMessage, true);
}

import type { Point, PointerAction, Size } from '../arkweb/tab.ts';

/** From the window that shows the app's screen. */
export type Gesture =
  | { kind: 'click'; id: string }
  | { kind: 'scroll'; key: string; atEnd: boolean }
  | { kind: 'fault'; name: string }
  | { kind: 'pointer'; action: PointerAction; at: Point }
  | { kind: 'wheel'; at: Point; deltaY: number }
  | { kind: 'resize'; size: Size };

/** To that window: the ArkUI tree, or the Web component's latest frame as a base64 JPEG, empty while its page is dead. */
export type Update = { html: string } | { frame: string };

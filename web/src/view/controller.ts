import type { Adapter } from './adapter.ts';
import { isEnabled } from './enabled.ts';
import { page } from './page.ts';
import { type Controller, PlainController } from './plain-controller.ts';
import { ViewController, type ViewSetup } from './view-controller.ts';

/** Starts a view that the page has asked for itself, which leaves nothing for `watch` to do. */
export function createController<Kind extends Adapter>(setup: ViewSetup<Kind>): Controller<Kind> {
  if (isEnabled()) page().watcher?.stop();
  return isEnabled(setup) ? new ViewController(setup) : new PlainController(setup);
}

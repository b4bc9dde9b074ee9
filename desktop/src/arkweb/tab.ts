import type { DevTools, Session } from './devtools.ts';

export interface Size {
  width: number;
  height: number;
}
export interface Point {
  x: number;
  y: number;
}
export type Area = Point & Size;
export type PointerAction = 'mousePressed' | 'mouseMoved' | 'mouseReleased';

/** One page in a window of its own: what a tester can do to it from outside. */
export class Tab {
  private pressed = false;

  private constructor(
    private readonly devtools: DevTools,
    readonly targetId: string,
    readonly session: Session,
  ) {}

  static async open(devtools: DevTools, size: Size, browserContextId?: string): Promise<Tab> {
    const { targetId } = await devtools.browser.send('Target.createTarget', {
      url: 'about:blank',
      newWindow: true,
      browserContextId,
    });
    const tab = new Tab(devtools, targetId, await devtools.attach(targetId));
    await tab.resize(size);
    return tab;
  }

  async resize(size: Size): Promise<void> {
    await this.session.send('Emulation.setDeviceMetricsOverride', { ...size, deviceScaleFactor: 1, mobile: false });
  }

  /** Runs an expression, awaits it, and gives its value. */
  async evaluate<T>(expression: string, awaitPromise = true): Promise<T> {
    const { result, exceptionDetails } = await this.session.send('Runtime.evaluate', {
      expression,
      awaitPromise,
      returnByValue: true,
    });
    if (exceptionDetails) {
      throw new Error((exceptionDetails.exception?.description ?? exceptionDetails.text).split('\n')[0]);
    }
    return result.value;
  }

  async screenshot(area?: Area): Promise<Buffer> {
    const clip = area && { ...area, scale: 1 };
    const { data } = await this.session.send('Page.captureScreenshot', { clip, optimizeForSpeed: true });
    return Buffer.from(data, 'base64');
  }

  /** Minimises or restores the window, so that the page is hidden in earnest and gets no frames. */
  async setVisible(visible: boolean): Promise<void> {
    const { browser } = this.devtools;
    const { windowId } = await browser.send('Browser.getWindowForTarget', { targetId: this.targetId });
    await browser.send('Browser.setWindowBounds', {
      windowId,
      bounds: { windowState: visible ? 'normal' : 'minimized' },
    });
  }

  async pointer(type: PointerAction, at: Point): Promise<void> {
    if (type !== 'mouseMoved') this.pressed = type === 'mousePressed';
    const button = this.pressed || type === 'mouseReleased' ? 'left' : 'none';
    const clickCount = type === 'mouseMoved' ? 0 : 1;
    await this.session.send('Input.dispatchMouseEvent', { type, ...at, button, clickCount, buttons: +this.pressed });
  }

  async wheel(at: Point, deltaY: number): Promise<void> {
    await this.session.send('Input.dispatchMouseEvent', { type: 'mouseWheel', ...at, deltaX: 0, deltaY });
  }

  async click(at: Point): Promise<void> {
    await Promise.all([this.pointer('mousePressed', at), this.pointer('mouseReleased', at)]);
  }

  close(): void {
    this.devtools.browser.tell('Target.closeTarget', { targetId: this.targetId });
  }
}

// The drilled app. It is a process of its own, so that the drill can kill it.
import { HEALTHY_MS } from '../../../web/src/generated/wire.ts';
import type { NativeOptions, Stats, ViewModel } from '../ark/index.ts';
import type { Area, Point, PointerAction, Tab } from '../arkweb/tab.ts';
import type { Component, TrailRecord } from '../host/component.ts';
import { Host, type HostOptions } from '../host/host.ts';
import { until } from '../wait.ts';
import { CRASH_REQUEST } from './page/messages.ts';

export interface Memory {
  jsHeapBytes: number;
  listeners: number;
  canvases: number;
  /** The app's resident memory outside Node's own heap and buffers. The authority's is part of it. */
  nativeBytes: number;
  native: Stats;
}

/** What the page's code shows about how it reports: through SceneRevive's runtime, by its own calls, or not at all. */
export type Reporting = 'runtime' | 'own' | 'none';

const UNDECODED_TEXTURE = /^THREE\.GLTFLoader: Couldn't load texture ?(.*)/;

export class App {
  private host!: Host;
  private component!: Component;
  private unread: TrailRecord[] = [];
  private readonly notFound = new Set<string>();
  private readonly undecodedTextures: string[] = [];
  /** The engine reads this list at each load. */
  private readonly startScripts: string[] = [];
  private crashOnRequest = false;
  private reporting: Reporting = 'none';
  private lastActivityAt = 0;

  private get tab(): Tab {
    return this.component.page.tab;
  }

  async start(options: HostOptions): Promise<void> {
    this.host = await Host.start({ ...options, startScripts: this.startScripts });
    this.host.engine.onConsole = (text) => {
      const texture = UNDECODED_TEXTURE.exec(text);
      if (texture) this.undecodedTextures.push(texture[1]);
      if (text !== CRASH_REQUEST || !this.crashOnRequest) return;
      // Once: a page that is loaded again after the crash asks again.
      this.crashOnRequest = false;
      this.crashGpu().catch(() => {});
    };
    this.host.engine.onResponse = (url, { status, mimeType, body }) => {
      this.markActivity();
      if (status >= 400 && !url.endsWith('/favicon.ico')) this.notFound.add(url);
      if (this.reporting === 'runtime' || !/html|javascript/.test(mimeType)) return;
      if (body.includes('scenerevive.inspector')) this.reporting = 'runtime';
      else if (body.includes('RecoveryBridge')) this.reporting = 'own';
    };
  }

  async open(src: string, startScript: string, options: NativeOptions): Promise<void> {
    this.startScripts[0] = startScript;
    this.crashOnRequest = true;
    this.markActivity();
    this.component = await this.host.open(src, options);
    this.unread.push(...this.component.trail.splice(0));
    this.component.onTrail = () => this.unread.push(...this.component.trail.splice(0));
  }

  /** Leaves the page, if one is open, and deletes what pages of this origin have stored. */
  async reset(origin: string): Promise<void> {
    this.component?.screen.unmount();
    await until('the checkpoint to be deleted', () => this.host.stats().diskJobs === 0);
    await this.host.engine.clearStorage(origin);
    this.host.engine.pageErrors.length = 0;
  }

  /** Leaves as soon as the authority hears of a loss. The document runs on until `closeLeftPage`. */
  leaveAtLoss(): void {
    const { component } = this;
    const { onTrail } = component;
    component.page.keepOpen = true;
    component.onTrail = (record) => {
      onTrail(record);
      if (record.name === 'LOST' || record.name === 'QUIESCED') queueMicrotask(() => component.screen.unmount());
    };
  }

  /** Closes the page that was left, and gives the names of the proxies that were still registered for it. */
  closeLeftPage(): string[] {
    this.tab.close();
    return this.component.page.component.proxyNames;
  }

  /** The trail and the page's uncaught errors since the last call, and where things stand. */
  poll(): { trail: TrailRecord[]; errors: string[]; view: ViewModel | null; stats: Stats } {
    const errors = this.host.engine.pageErrors.splice(0);
    return { trail: this.unread.splice(0), errors, view: this.component.view(), stats: this.host.stats() };
  }

  loading(): { reporting: Reporting; notFound: string[]; undecodedTextures: string[]; quietMs: number } {
    return {
      reporting: this.reporting,
      notFound: [...this.notFound],
      undecodedTextures: this.undecodedTextures,
      quietMs: performance.now() - this.lastActivityAt,
    };
  }

  /** Starts `quietMs` again. */
  markActivity(): void {
    this.lastActivityAt = performance.now();
  }

  note(name: string, detail: string): void {
    this.component.note(name, detail);
  }

  /** Deaths that the drill causes would add up to a crash loop, so the authority's clock skips the wait between them. */
  skipToHealthy(): void {
    this.host.ark.skipTime(HEALTHY_MS);
  }

  setVisible(visible: boolean): void {
    this.component.screen.setVisible(visible);
  }

  evaluate(expression: string): Promise<unknown> {
    if (!this.component.page.alive) throw new Error('the render process has ended');
    return this.tab.evaluate(expression);
  }

  screenshot(area?: Area): Promise<Buffer> {
    return this.tab.screenshot(area);
  }

  screen(): Promise<{ png: Buffer; covered: boolean }> {
    return this.component.picture();
  }

  pointer(action: PointerAction, at: Point): Promise<void> {
    return this.tab.pointer(action, at);
  }

  click(at: Point): Promise<void> {
    return this.tab.click(at);
  }

  crashGpu(): Promise<void> {
    return this.host.engine.crashGpu();
  }

  async killRenderProcess(): Promise<void> {
    const { trail } = this.poll();
    this.unread = trail;
    const heard = trail.length;
    await this.host.engine.killRenderProcess();
    await until("the app to hear of the page's death", () => this.unread.length > heard, 10_000);
  }

  async memory(): Promise<Memory> {
    const { session } = this.tab;
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize } = await session.send('Runtime.getHeapUsage');
    const { jsEventListeners } = await session.send('Memory.getDOMCounters');
    const { result } = await session.send('Runtime.evaluate', {
      expression: 'HTMLCanvasElement.prototype',
      objectGroup: 'memory',
    });
    const { objects } = await session.send('Runtime.queryObjects', {
      prototypeObjectId: result.objectId ?? '',
      objectGroup: 'memory',
    });
    await session.send('Runtime.releaseObjectGroup', { objectGroup: 'memory' });
    globalThis.gc?.();
    const { rss, heapTotal, external } = process.memoryUsage();
    return {
      jsHeapBytes: usedSize,
      listeners: jsEventListeners,
      canvases: Number(/\d+/.exec(objects.description ?? '')?.[0]),
      nativeBytes: rss - heapTotal - external,
      native: this.host.stats(),
    };
  }

  async stop(): Promise<void> {
    this.component?.screen.unmount();
    await until('the checkpoint to be deleted', () => this.host.stats().diskJobs === 0, 5000).finally(() =>
      this.host.close(),
    );
  }
}

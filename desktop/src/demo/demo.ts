// The demo app on the desktop host. Its screen is served to a browser of its own, which no fault can touch.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Screen } from '../ark/index.ts';
import type { WebPage } from '../arkweb/web-page.ts';
import { bundle } from '../drill/bundle.ts';
import { linkRawfiles } from '../drill/input.ts';
import { Host } from '../host/host.ts';
import { inPackage } from '../paths.ts';
import { builtViewer } from '../rawfiles.ts';
import { removeScratch } from '../scratch.ts';
import { until } from '../wait.ts';
import type { Gesture, Update } from './messages.ts';

const HIDDEN_MS = 2000;

export class Demo {
  /** Only the window that was given the address can drive the app. */
  private readonly path = `/${randomUUID()}/`;
  private readonly windows = new Set<ServerResponse>();
  private readonly server = createServer((request, reply) => {
    this.answer(request, reply).catch(() => reply.writeHead(400).end());
  });
  private frame = '';

  private constructor(
    private readonly host: Host,
    private readonly screen: Screen,
    private readonly page: WebPage,
    private readonly scratch: string,
  ) {}

  static async start(hilog: string): Promise<Demo> {
    const scratch = mkdtempSync(join(tmpdir(), 'scenerevive-'));
    const rawfileDir = linkRawfiles(scratch, 'viewer', await builtViewer('debug'));
    const host = await Host.start({ rawfileDir, filesDir: scratch, hilog, size: { width: 480, height: 400 } });
    const screen = host.ark.launch();
    const demo = new Demo(host, screen, await until('the Web component', () => host.engine.pages[0]), scratch);
    demo.follow();
    await once(demo.server.listen(0, '127.0.0.1'), 'listening');
    return demo;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${this.path}`;
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    this.screen.unmount();
    await this.host.close();
    removeScratch(this.scratch);
  }

  private follow(): void {
    const { session } = this.page.tab;
    const show = (frame: string): void => {
      this.frame = frame;
      this.tell({ frame });
    };
    this.screen.onChange(() => this.tell({ html: this.screen.html() }));
    session.on('Page.screencastFrame', ({ data, sessionId }) => {
      show(data);
      session.tell('Page.screencastFrameAck', { sessionId });
    });
    session.on('Inspector.targetCrashed', () => show(''));
    const film = (): void => session.tell('Page.startScreencast', { format: 'jpeg', quality: 92 });
    session.on('Page.loadEventFired', film);
    film();
  }

  private tell(update: Update): void {
    for (const window of this.windows) window.write(`data: ${JSON.stringify(update)}\n\n`);
  }

  private async answer(request: IncomingMessage, reply: ServerResponse): Promise<unknown> {
    switch (request.url) {
      case this.path:
        return reply
          .setHeader('Content-Type', 'text/html')
          .end(readFileSync(inPackage('desktop/src/demo/screen.html')));
      case `${this.path}screen.js`: {
        const { text } = await bundle(inPackage(), { entryPoints: ['./desktop/src/demo/screen.ts'] });
        return reply.setHeader('Content-Type', 'text/javascript').end(text);
      }
      case `${this.path}updates`:
        this.windows.add(reply.writeHead(200, { 'Content-Type': 'text/event-stream' }));
        reply.once('close', () => this.windows.delete(reply));
        this.tell({ html: this.screen.html() });
        return this.tell({ frame: this.frame });
      case `${this.path}gesture`:
        // A gesture at a page that is dead has no effect, as on a phone.
        this.perform((await json(request)) as Gesture).catch(() => {});
        return reply.end();
      default:
        return reply.writeHead(404).end();
    }
  }

  private async perform(gesture: Gesture): Promise<unknown> {
    const { tab } = this.page;
    switch (gesture.kind) {
      case 'click':
        return this.screen.click(gesture.id);
      case 'scroll':
        return this.screen.scroll(gesture.key, gesture.atEnd);
      case 'pointer':
        return tab.pointer(gesture.action, gesture.at);
      case 'wheel':
        return tab.wheel(gesture.at, gesture.deltaY);
      case 'resize':
        return tab.resize(gesture.size);
      case 'fault':
        if (gesture.name === 'gpu-crash') return this.host.engine.crashGpu();
        if (gesture.name === 'render-kill') return this.host.engine.killRenderProcess();
        this.host.ark.setForeground(false);
        await sleep(HIDDEN_MS);
        return this.host.ark.setForeground(true);
    }
  }
}

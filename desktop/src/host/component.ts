import type { NativeOptions, ReviveEvent, Screen, TrailEntry, ViewModel } from '../ark/index.ts';
import type { Size } from '../arkweb/tab.ts';
import type { WebPage } from '../arkweb/web-page.ts';
import { until } from '../wait.ts';
import type { Host } from './host.ts';

/** A line of the trail, and where the authority stood once it was written. Null after the release. */
export interface TrailRecord extends TrailEntry {
  view: ViewModel | null;
}

export interface ComponentOptions extends NativeOptions {
  canReload?(): boolean;
  onEvent?(event: ReviveEvent): void;
}

/** What the host uses of the ArkTS class. */
interface RevivePage {
  handle: number;
  note(name: string, detail: string): void;
}

/** A mounted `ReviveWeb`, as a tester sees it. */
export class Component {
  readonly trail: TrailRecord[] = [];
  onTrail: (record: TrailRecord) => void = () => {};
  screen!: Screen;
  private lastPage!: WebPage;
  private revivePage?: RevivePage;

  private constructor(
    private readonly host: Host,
    private readonly size: Size,
  ) {}

  static async open(host: Host, size: Size, src: string, options: ComponentOptions): Promise<Component> {
    const component = new Component(host, size);
    const onEvent = (event: ReviveEvent): void => {
      if (event.trail) component.addToTrail(event.trail);
      options.onEvent?.(event);
    };
    const onPage = (page: RevivePage): RevivePage => (component.revivePage = page);
    component.screen = host.ark.mount('ReviveWeb', { src, options: { ...options, onEvent }, onPage });
    if (!component.revivePage) throw new Error(component.screen.texts().join(' '));
    await until('the Web component', () => component.page);
    return component;
  }

  /** The page of the newest Web, also after that has gone. */
  get page(): WebPage {
    const { pages } = this.host.engine;
    if (!pages.includes(this.lastPage)) {
      const html = this.screen.html();
      this.lastPage = pages.find((page) => html.includes(`data-web="${page.component.id}"`)) ?? this.lastPage;
    }
    return this.lastPage;
  }

  /** The authority's view model. */
  view(): ViewModel | null {
    return JSON.parse(this.host.ark.native.view(this.revivePage?.handle ?? 0));
  }

  /** Writes a line of the app's own to HiLog. */
  note(name: string, detail: string): void {
    this.revivePage?.note(name, detail);
  }

  /** What the user sees: the page, and whatever ArkTS draws over it. */
  async picture(): Promise<{ png: Buffer; covered: boolean }> {
    const showsPage = (): boolean => this.page.alive && this.view()?.cover === 'none';
    if (showsPage()) {
      const web = this.page.tab.screenshot();
      await web.catch(() => {});
      // A capture that fails, as one may in a GPU crash, says nothing of what the user sees.
      if (showsPage()) return { png: await web, covered: false };
    }
    // Under a cover the Web component is taken at its worst, which is white.
    const style = '<style>html,body{height:100%;margin:0}[data-web]{background:#fff}</style>';
    const png = await this.host.engine.picture(`<!doctype html>${style}${this.screen.html()}`, this.size);
    return { png, covered: true };
  }

  private addToTrail(entry: TrailEntry): void {
    const record = { ...entry, view: this.view() };
    this.trail.push(record);
    this.onTrail(record);
  }
}

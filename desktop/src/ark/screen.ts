import type { WebEngine } from './engine.ts';
import { renderHtml, textOf } from './html.ts';
import type { Resources } from './resources.ts';
import type { Scroller } from './scroller.ts';
import { createNode, fire, Recorder, type UiNode, walk } from './tree.ts';
import { MountedWeb } from './web.ts';

export type Props = Record<string, unknown>;

interface Struct extends Props {
  build(): void;
  aboutToAppear?(): void;
  aboutToDisappear?(): void;
  onPageShow?(): void;
  onPageHide?(): void;
}

/** A `@State`, `@Prop` or `@Local` field. */
export interface Field {
  decorator: string;
  /** The method that its `@Watch` names. */
  watcher?: string;
}

export interface StructDefinition {
  name: string;
  create: new () => Struct;
  fields: Record<string, Field>;
}

/** Something that lives for as long as each redraw records its node. */
interface Mounted {
  struct?: Struct;
  unmount?(): void;
}

/** One page of ArkUI: runs its structs' lifecycles, and records the tree again after each `@State` change. */
export class Screen {
  private static drawing: Screen | undefined;

  private recorder = new Recorder(createNode('', 'Stack'));
  private readonly mounted = new Map<string, Mounted>();
  private readonly listeners = new Set<() => void>();
  private readonly toldVisible = new Map<string, boolean>();
  private phase: 'idle' | 'appearing' | 'building' = 'idle';
  private dirty = false;
  private visible = true;

  constructor(
    private content: () => void,
    private readonly engine: WebEngine,
    private readonly resources: Resources,
  ) {
    this.redraw();
    this.announcePage();
  }

  /** The screen whose `build()` is running. */
  static get current(): Screen {
    if (!Screen.drawing) throw new Error('A component was used outside build()');
    return Screen.drawing;
  }

  /** The tree as HTML. A Web is an empty `<div data-web=ID>`, and what can be clicked has `data-click=ID`. */
  html(): string {
    return renderHtml(this.tree, this.resources, (node) => (this.mounted.get(node.key) as MountedWeb).id);
  }

  /** Every text and button label, from top to bottom. */
  texts(): string[] {
    return this.nodes('Text', 'Button').map((node) => textOf(node, this.resources));
  }

  nodes(...types: string[]): UiNode[] {
    return [...walk(this.tree)].filter((node) => types.includes(node.type));
  }

  /** Takes a `data-click` value, or a component's own `.id()`. Returns whether there was something to click. */
  click(id: string): boolean {
    const node = [...walk(this.tree)].find(({ key, attributes }) => key === id || attributes.get('id')?.[0] === id);
    if (!node?.attributes.has('onClick') || node.attributes.get('enabled')?.[0] === false) return false;
    fire(node, 'onClick');
    return true;
  }

  /** The user scrolls the Scroll with this `data-scroll` value, to its end or away from it. */
  scroll(key: string, atEnd: boolean): void {
    const node = this.nodes('Scroll').find((scroll) => scroll.key === key);
    if (!node) return;
    fire(node, 'onScrollStart');
    if (node.args[0]) (node.args[0] as Scroller).atEnd = atEnd;
    fire(node, 'onScrollStop');
  }

  /** Calls `listener` after each redraw. Returns the undo. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Covers or uncovers the page, as another tab, destination or router page does. */
  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    for (const node of this.nodes('Web')) (this.mounted.get(node.key) as MountedWeb).setActive(visible);
    this.announcePage();
    this.announceVisibility();
  }

  /** The user leaves the page. */
  unmount(): void {
    if (this.visible) this.page?.onPageHide?.();
    this.content = (): void => {};
    this.redraw();
  }

  recordComponent(type: string, args: unknown[]): object {
    const node = this.recorder.add(type, args);
    if (type === 'Web') this.keep(node, () => new MountedWeb(node, this.engine)).node = node;
    return this.recorder.chain(node);
  }

  recordForEach<T>(items: T[], build: (item: T, index: number) => void, keyOf: (item: T) => string): void {
    this.recorder.inside(this.recorder.add('Group'), () => {
      items.forEach((item, index) => {
        const node = this.recorder.addKeyed(keyOf(item), 'Group');
        // As in ArkUI, a row keeps the item that it was first built with until its key changes.
        const first = this.keep(node, (): Mounted & { item: T } => ({ item }));
        this.recorder.inside(node, () => build(first.item, index));
      });
    });
  }

  recordStruct(definition: StructDefinition, props: Props): object {
    const node = this.recorder.add(definition.name);
    const { struct, values } = this.keep(node, () => this.appear(definition, props));
    for (const [name, value] of Object.entries(props)) {
      const { decorator, watcher } = definition.fields[name] ?? {};
      if (decorator !== 'Prop' || values[name] === value) continue;
      values[name] = value;
      // As in ArkUI, before the next parameter has its new value.
      if (watcher) (struct[watcher] as () => void)();
    }
    this.during('building', () => this.recorder.inside(node, () => struct.build()));
    return this.recorder.chain(node);
  }

  private get tree(): UiNode {
    if (this.dirty) this.redraw();
    return this.recorder.root;
  }

  private keep<T extends Mounted>(node: UiNode, create: () => T): T {
    if (!this.mounted.has(node.key)) this.mounted.set(node.key, create());
    return this.mounted.get(node.key) as T;
  }

  private appear(definition: StructDefinition, props: Props): Mounted & { struct: Struct; values: Props } {
    const struct = Object.assign(new definition.create(), props);
    const values: Props = {};
    let appeared = false;
    let gone = false;
    for (const name of Object.keys(definition.fields)) {
      values[name] = struct[name];
      Object.defineProperty(struct, name, {
        get: () => values[name],
        set: (value: unknown): void => {
          if (value === values[name]) return;
          if (gone || this.phase === 'building' || (this.phase === 'appearing' && appeared)) {
            throw new Error(`${definition.name}.${name} was changed ${gone ? 'after it disappeared' : 'in build()'}`);
          }
          values[name] = value;
          if (this.phase !== 'appearing') this.invalidate();
        },
      });
    }
    this.during('appearing', () => struct.aboutToAppear?.());
    appeared = true;
    const unmount = (): void => {
      gone = true;
      struct.aboutToDisappear?.();
    };
    return { struct, values, unmount };
  }

  private during(phase: Screen['phase'], work: () => void): void {
    const outer = this.phase;
    this.phase = phase;
    try {
      work();
    } finally {
      this.phase = outer;
    }
  }

  private invalidate(): void {
    if (this.dirty) return;
    this.dirty = true;
    queueMicrotask(() => {
      if (this.dirty) this.redraw();
    });
  }

  private redraw(): void {
    this.dirty = false;
    this.recorder = new Recorder(createNode('', 'Stack'));
    Screen.drawing = this;
    try {
      this.content();
    } finally {
      Screen.drawing = undefined;
    }
    const kept = new Set([...walk(this.recorder.root)].map((node) => node.key));
    // Parents were mounted first, so they disappear first, as in ArkUI.
    for (const [key, mounted] of this.mounted) {
      if (kept.has(key)) continue;
      this.mounted.delete(key);
      mounted.unmount?.();
    }
    for (const key of this.toldVisible.keys()) if (!kept.has(key)) this.toldVisible.delete(key);
    this.announceVisibility();
    for (const listener of this.listeners) listener();
  }

  /** Only the outermost struct is a page. */
  private get page(): Struct | undefined {
    return this.mounted.get(this.recorder.root.children[0]?.key)?.struct;
  }

  private announcePage(): void {
    if (this.visible) this.page?.onPageShow?.();
    else this.page?.onPageHide?.();
  }

  /** Like ArkUI, says nothing to a component that has never been in sight. */
  private announceVisibility(): void {
    for (const node of walk(this.recorder.root)) {
      const handler = node.attributes.get('onVisibleAreaChange')?.[1] as ((a: boolean, b: number) => void) | undefined;
      if (!handler || (this.toldVisible.get(node.key) ?? false) === this.visible) continue;
      this.toldVisible.set(node.key, this.visible);
      handler(this.visible, this.visible ? 1 : 0);
    }
  }
}

// The desktop host: the shipped ArkTS code and the real authority in Node, on a real Chromium.
import type { Stats } from '../ark/index.ts';
import { type Ark, startArk } from '../ark/index.ts';
import { ChromiumEngine, type EngineOptions } from '../arkweb/chromium-engine.ts';
import { buildNative } from '../native.ts';
import { Component, type ComponentOptions } from './component.ts';

export interface HostOptions extends EngineOptions {
  /** The app's `resources/rawfile`. */
  rawfileDir: string;
  /** The app's `context.filesDir`, where checkpoints go. */
  filesDir: string;
  /** A file to which HiLog's lines are appended. The first host of a process decides. */
  hilog?: string;
  debug?: boolean;
}

/** One running app. The authority lives as long as the process does, as on a device. */
export class Host {
  private constructor(
    readonly engine: ChromiumEngine,
    readonly ark: Ark,
    private readonly options: HostOptions,
  ) {}

  static async start(options: HostOptions): Promise<Host> {
    const { rawfileDir, filesDir, hilog, debug } = options;
    if (hilog) process.env.SCENEREVIVE_HILOG = hilog;
    const nativeLibrary = buildNative().library;
    const engine = await ChromiumEngine.launch(options);
    try {
      return new Host(engine, await startArk({ engine, nativeLibrary, rawfileDir, filesDir, debug }), options);
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  /** Puts a `ReviveWeb` on a screen of its own, and resolves once its Web component is attached. */
  open(src: string, options: ComponentOptions): Promise<Component> {
    return Component.open(this, this.options.size, src, options);
  }

  stats(): Stats {
    return JSON.parse(this.ark.native.stats());
  }

  close(): Promise<void> {
    return this.engine.close();
  }
}

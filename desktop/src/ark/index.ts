// Node in place of the Ark VM: runs the shipped `.ets` files on the real native library.
import { basename, resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import type * as NativeModule from '../../../library/src/main/types/libscenerevive/Index.d.ts';
import { bundleEts } from './bundle.ts';
import type { WebEngine } from './engine.ts';
import { arkUiGlobals, type StructFactory } from './globals.ts';
import { System } from './kits.ts';
import { AppModule, type ModuleOptions } from './modules.ts';
import { Resources } from './resources.ts';
import { type Props, Screen } from './screen.ts';

export type * from '../../../library/src/main/types/libscenerevive/Index.d.ts';
export type { Screen };

/** Off a device, the library can also move its clock forward. */
export type Native = typeof NativeModule & { skipTime(ms: number): void };

export interface ArkOptions {
  engine: WebEngine;
  /** The path of the cdylib. */
  nativeLibrary: string;
  /** Stands for the HAP's `resources/rawfile/`. */
  rawfileDir: string;
  /** The app's other HAPs and HSPs. */
  modules?: ModuleOptions[];
  /** Stands for `context.filesDir`. */
  filesDir: string;
  /** `BuildProfile.DEBUG`; true unless given. */
  debug?: boolean;
  language?: 'en_US' | 'zh_CN';
  /** Gets what ArkTS itself writes to HiLog, which is only failures. Standard error unless given. */
  log?: (line: string) => void;
  /** More `.ets` files to load, and more modules for them to import. */
  extraFiles?: string[];
  extraModules?: Record<string, object>;
}

interface Ability {
  onCreate(want: object): void;
  onNewWant(want: object): void;
  onWindowStageCreate(stage: { loadContent(page: string): Promise<void> }): void;
}

function loadNative(path: string): Native {
  const module = { exports: {} };
  process.dlopen(module, resolve(path));
  return module.exports as Native;
}

/** One running app. The authority's state belongs to the process, so a process runs one at a time. */
export class Ark {
  private static running: Ark;

  readonly native: Native;
  readonly system: System;
  /** All that the `.ets` files export. */
  readonly exports: Record<string, unknown>;
  private readonly structs = new Map<string, StructFactory>();
  private readonly resources: Resources;
  private launched: { ability: Ability; screen: Screen } | undefined;

  constructor(
    code: string,
    private readonly options: ArkOptions,
  ) {
    Ark.running = this;
    this.native = loadNative(options.nativeLibrary);
    this.resources = new Resources(options.language ?? 'en_US');
    const { rawfileDir, modules: others = [] } = options;
    const entry: ModuleOptions = {
      name: 'entry',
      type: 'ENTRY',
      rawfileDir,
      hasHar: !others.some(({ hasHar }) => hasHar),
    };
    const appModules = [entry, ...others].map((module) => new AppModule(module));
    this.system = new System(appModules, options.filesDir, options.log ?? console.error);
    const modules: Record<string, object> = {
      ...this.system.kits(),
      ...options.extraModules,
      'libscenerevive.so': this.native,
      BuildProfile: { DEBUG: options.debug ?? true },
    };
    const module = { exports: {} };
    const scope = {
      ...arkUiGlobals(this.structs, (name) => this.system.readForArkWeb(name)),
      getContext: (): object => this.system.context(),
      // The authority has one timer and one queue of effects, so an app that has ended hands its last tick on.
      setTimeout: (tick: () => void, delayMs: number): NodeJS.Timeout =>
        setTimeout(() => (Ark.running === this ? tick() : Ark.running.skipTime(0)), delayMs),
      module,
      require(name: string): object {
        if (name in modules) return modules[name];
        throw new Error(`The desktop host has no stand-in for ${name}`);
      },
    };
    compileFunction(code, Object.keys(scope), { filename: 'app.ets' })(...Object.values(scope));
    this.exports = module.exports;
  }

  /** Shows a struct, such as `ReviveWeb`, as a page of its own. */
  mount(name: string, props: Props = {}): Screen {
    const struct = this.structs.get(name);
    if (!struct) throw new Error(`No struct is named ${name}`);
    return new Screen(() => struct(props), this.options.engine, this.resources);
  }

  /** Starts the demo app as `aa start` does, or hands `parameters` to it if it is running. Returns its page. */
  launch(parameters: Record<string, unknown> = {}): Screen {
    if (this.launched) {
      this.launched.ability.onNewWant({ parameters });
      return this.launched.screen;
    }
    const ability = new (this.exports.EntryAbility as new () => Ability)();
    let page = '';
    ability.onCreate({ parameters });
    ability.onWindowStageCreate({
      async loadContent(path): Promise<void> {
        page = path;
      },
    });
    this.launched = { ability, screen: this.mount(basename(page)) };
    return this.launched.screen;
  }

  /** Sends the whole app to the background, or brings it back. */
  setForeground(foreground: boolean): void {
    for (const listener of this.system.appStateListeners) {
      if (foreground) listener.onApplicationForeground();
      else listener.onApplicationBackground();
    }
    this.launched?.screen.setVisible(foreground);
  }

  /** Tells the app of an `AbilityConstant.MemoryLevel`. */
  sendMemoryLevel(level: number): void {
    for (const listener of this.system.environmentListeners.values()) listener.onMemoryLevel(level);
  }

  /** Lets `ms` pass for the authority at once, and carries out what falls due. */
  skipTime(ms: number): void {
    this.native.skipTime(ms);
    this.native.tick();
    (this.exports.pump as { drain(): void }).drain();
  }
}

export async function startArk(options: ArkOptions): Promise<Ark> {
  return new Ark(await bundleEts(options.extraFiles ?? []), options);
}

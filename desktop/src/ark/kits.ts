// The system's kits, as far as our ArkTS uses them.
import { tmpdir } from 'node:os';
import { format } from 'node:util';
import { type AppModule, ModuleType } from './modules.ts';
import { WebviewController } from './web.ts';

export interface AppEvent {
  domain: string;
  name: string;
  eventType: number;
  params: Record<string, unknown>;
}

export interface AppStateListener {
  onApplicationForeground(): void;
  onApplicationBackground(): void;
}

export interface EnvironmentListener {
  onMemoryLevel(level: number): void;
}

/** What the kits were told. */
export class System {
  readonly appEvents: AppEvent[] = [];
  readonly appStateListeners = new Set<AppStateListener>();
  readonly environmentListeners = new Map<number, EnvironmentListener>();
  private nextEnvironmentId = 0;

  constructor(
    /** The first is the one that the ability runs in. */
    readonly modules: AppModule[],
    private readonly filesDir: string,
    private readonly log: (line: string) => void,
  ) {}

  /**
   * ArkWeb reads every `$rawfile` from one HAP, that of the newest Web. The worst is assumed: the last HAP has made one.
   * A file that is not there is an empty body.
   */
  readForArkWeb(name: string): Buffer {
    try {
      return (this.modules.findLast(({ type }) => type !== ModuleType.SHARED) as AppModule).getRawFileContentSync(name);
    } catch {
      return Buffer.alloc(0);
    }
  }

  /** What `getContext()` returns. */
  context(): object {
    return {
      filesDir: this.filesDir,
      cacheDir: tmpdir(),
      currentHapModuleInfo: this.modules[0],
      resourceManager: this.modules[0],
      createModuleContext: (name: string) => ({ resourceManager: this.modules.find((module) => module.name === name) }),
      getApplicationContext: () => ({
        on: (type: string, listener: AppStateListener & EnvironmentListener): number | undefined => {
          if (type !== 'environment') return void this.appStateListeners.add(listener);
          this.environmentListeners.set(this.nextEnvironmentId, listener);
          return this.nextEnvironmentId++;
        },
        off: (type: string, key: AppStateListener & number): Promise<void> | undefined => {
          if (type !== 'environment') return void this.appStateListeners.delete(key);
          return this.environmentListeners.delete(key) ? Promise.resolve() : Promise.reject(new Error('no such id'));
        },
      }),
    };
  }

  kits(): Record<string, object> {
    const write = (_domain: number, tag: string, text: string, ...args: unknown[]): void =>
      this.log(`${tag}: ${format(text.replaceAll('{public}', ''), ...args)}`);
    const decoder = { decodeToString: (bytes: Uint8Array): string => new TextDecoder().decode(bytes) };
    return {
      '@kit.AbilityKit': {
        UIAbility: class {},
        bundleManager: {
          BundleFlag: { GET_BUNDLE_INFO_WITH_HAP_MODULE: 2 },
          ModuleType,
          getBundleInfoForSelfSync: (flags: number) => ({ hapModulesInfo: flags & 2 ? this.modules : [] }),
        },
      },
      '@kit.ArkTS': { util: { TextDecoder: { create: () => decoder } } },
      '@kit.ArkWeb': { webview: { WebviewController } },
      '@kit.PerformanceAnalysisKit': {
        hilog: { warn: write, error: write },
        hiAppEvent: {
          EventType: { FAULT: 1, STATISTIC: 2 },
          write: async (event: AppEvent): Promise<void> => void this.appEvents.push(event),
        },
      },
    };
  }
}

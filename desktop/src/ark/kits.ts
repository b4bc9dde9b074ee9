// The system's kits, as far as our ArkTS uses them.
import { format } from 'node:util';
import type { Resources } from './resources.ts';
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
    private readonly resources: Resources,
    private readonly filesDir: string,
    private readonly log: (line: string) => void,
  ) {}

  /** What `getContext()` returns. */
  context(): object {
    return {
      filesDir: this.filesDir,
      resourceManager: {
        getRawFileContentSync: (name: string): Uint8Array => this.resources.rawfile(name),
        isRawDir: (name: string): boolean => this.resources.isRawDir(name),
      },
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
      '@kit.AbilityKit': { UIAbility: class {} },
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

// The system's other kits, as far as our `.ets` files use them.

declare module '@kit.AbilityKit' {
  class Want {
    bundleName?: string;
    abilityName?: string;
    parameters?: Record<string, unknown>;
  }
  class UIAbility {
    onCreate(want: Want, launch: object): void;
    onNewWant(want: Want, launch: object): void;
    onWindowStageCreate(stage: import('@kit.ArkUI').window.WindowStage): void;
  }
  interface ApplicationStateChangeCallback {
    onApplicationForeground: () => void;
    onApplicationBackground: () => void;
  }
  class EnvironmentCallback {
    onConfigurationUpdated(config: object): void;
    onMemoryLevel(level: number): void;
  }
  namespace common {
    interface ApplicationContext {
      on(type: 'environment', callback: EnvironmentCallback): number;
      on(type: 'applicationStateChange', listener: ApplicationStateChangeCallback): void;
      off(type: 'environment', callbackId: number): Promise<void>;
      off(type: 'applicationStateChange', listener?: ApplicationStateChangeCallback): void;
    }
    interface Context {
      filesDir: string;
      resourceManager: import('@kit.LocalizationKit').resourceManager.ResourceManager;
      cacheDir: string;
      getApplicationContext(): ApplicationContext;
      createModuleContext(moduleName: string): Context;
    }
    interface UIAbilityContext extends Context {
      currentHapModuleInfo: bundleManager.HapModuleInfo;
    }
  }
  namespace bundleManager {
    enum BundleFlag {
      GET_BUNDLE_INFO_WITH_HAP_MODULE = 2,
    }
    enum ModuleType {
      ENTRY = 1,
      SHARED = 3,
    }
    interface HapModuleInfo {
      readonly name: string;
      readonly type: ModuleType;
    }
    function getBundleInfoForSelfSync(flags: number): { readonly hapModulesInfo: HapModuleInfo[] };
  }
}

declare module '@kit.ArkTS' {
  namespace util {
    class TextDecoder {
      static create(encoding?: string): TextDecoder;
      decodeToString(bytes: Uint8Array): string;
    }
  }
}

declare module '@kit.ArkUI' {
  namespace window {
    interface WindowStage {
      loadContent(path: string): Promise<void>;
    }
  }
}

declare module '@kit.LocalizationKit' {
  namespace resourceManager {
    interface RawFileDescriptor {
      fd: number;
      offset: number;
      length: number;
    }
    interface ResourceManager {
      getRawFdSync(path: string): RawFileDescriptor;
      closeRawFdSync(path: string): void;
      getRawFileContentSync(path: string): Uint8Array;
      isRawDir(path: string): boolean;
    }
  }
}

declare module '@kit.PerformanceAnalysisKit' {
  namespace hilog {
    function warn(domain: number, tag: string, format: string, ...values: string[]): void;
    function error(domain: number, tag: string, format: string, ...values: string[]): void;
  }
  namespace hiAppEvent {
    enum EventType {
      FAULT = 1,
      STATISTIC = 2,
    }
    function write(event: { domain: string; name: string; eventType: EventType; params: object }): Promise<void>;
  }
}

declare module '@kit.TestKit' {
  enum MatchPattern {
    CONTAINS = 1,
  }
  class On {
    id(id: string): On;
    text(text: string, pattern?: MatchPattern): On;
  }
  const ON: On;
  class Component {
    click(): Promise<void>;
    getText(): Promise<string>;
  }
  class Driver {
    static create(): Driver;
    waitForComponent(on: On, timeMs: number): Promise<Component>;
  }
  namespace abilityDelegatorRegistry {
    function getArguments(): { bundleName: string };
    function getAbilityDelegator(): {
      getAppContext(): import('@kit.AbilityKit').common.Context;
      startAbility(want: import('@kit.AbilityKit').Want): Promise<void>;
    };
  }
}

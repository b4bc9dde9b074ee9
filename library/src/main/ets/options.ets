import { webview } from '@kit.ArkWeb';
import type { Cause, NativeOptions, ReviveEvent } from 'libscenerevive.so';

/** A load that SceneRevive is about to make. */
export interface LoadRequest {
  url: string;
  /** Why the page is loaded again. Absent for a first load. */
  cause?: Cause;
}

export interface PreparedLoad {
  url: string;
  headers?: webview.WebHeader[];
}

export interface ReviveOptions extends NativeOptions {
  /** Asked before a reload. Return false to hold it back; it is asked again later. */
  canReload?: () => boolean;
  /** Gives the address and the headers of each load, the first included, as to renew a token. */
  prepareLoad?: (request: LoadRequest) => PreparedLoad | Promise<PreparedLoad>;
  /** Gets each trail line, each incident, and a summary at release. */
  onEvent?: (event: ReviveEvent) => void;
}

/** A plain copy. Field by field, because an `@ObservedV2` class holds its values under other names. */
export function withResumeKey(options: ReviveOptions, resumeKey: string | undefined): ReviveOptions {
  return {
    taskIds: options.taskIds,
    origins: options.origins,
    rawfileDir: options.rawfileDir,
    resumeKey: resumeKey,
    firstEpoch: options.firstEpoch,
    watch: options.watch,
    terminateHung: options.terminateHung,
    enabled: options.enabled,
    canReload: (): boolean => options.canReload?.() ?? true,
    prepareLoad: options.prepareLoad === undefined ? undefined
      : (request: LoadRequest): PreparedLoad | Promise<PreparedLoad> => options.prepareLoad!(request),
    onEvent: (event: ReviveEvent): void => options.onEvent?.(event)
  };
}

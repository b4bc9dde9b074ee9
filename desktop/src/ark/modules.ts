// The HAPs and HSPs of an app. Each has rawfiles of its own.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from './bundle.ts';
import { BusinessError } from './resources.ts';

/** `bundleManager.ModuleType`. */
export const ModuleType = { ENTRY: 1, FEATURE: 2, SHARED: 3 } as const;

export interface ModuleOptions {
  name: string;
  type: keyof typeof ModuleType;
  /** Stands for its `resources/rawfile/`. */
  rawfileDir: string;
  /** It depends on the HAR, and so holds the HAR's rawfiles. */
  hasHar?: boolean;
}

/** The hvigor task copies these into the HAR; here they are read where they are built. */
const HAR_RAWFILES = new Map([['scenerevive/watch.js', join(PROJECT_ROOT, 'web/dist/watch.js')]]);

/** A module, and its `resourceManager`. */
export class AppModule {
  readonly name: string;
  readonly type: number;
  /** The rawfiles whose descriptors have not been closed. */
  readonly openFiles = new Map<string, number>();

  constructor(private readonly options: ModuleOptions) {
    this.name = options.name;
    this.type = ModuleType[options.type];
  }

  getRawFileContentSync(name: string): Buffer {
    return readFileSync(this.locate(name));
  }

  isRawDir(name: string): boolean {
    return statSync(this.locate(name)).isDirectory();
  }

  getRawFdSync(name: string): { fd: number; offset: number; length: number } {
    const fd = this.openFiles.get(name) ?? openSync(this.locate(name), 'r');
    this.openFiles.set(name, fd);
    return { fd, offset: 0, length: fstatSync(fd).size };
  }

  closeRawFdSync(name: string): void {
    closeSync(this.openFiles.get(name) as number);
    this.openFiles.delete(name);
  }

  private locate(name: string): string {
    const path = (this.options.hasHar && HAR_RAWFILES.get(name)) || join(this.options.rawfileDir, name);
    if (name.split('/').includes('..') || !existsSync(path)) throw new BusinessError(9001005, 'Invalid relative path.');
    return path;
  }
}

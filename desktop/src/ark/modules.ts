// The HAPs and HSPs of an app. Each has rawfiles of its own.
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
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

const OTHER_FILES = Buffer.from('other files');

function openPackageOf(path: string): number {
  const packagePath = join(tmpdir(), `scenerevive-${randomUUID()}.hap`);
  const fd = openSync(packagePath, 'wx+');
  rmSync(packagePath);
  writeFileSync(fd, Buffer.concat([OTHER_FILES, readFileSync(path), OTHER_FILES]));
  return fd;
}

/** A module, and its `resourceManager`. */
export class AppModule {
  readonly name: string;
  readonly type: number;
  /** The rawfiles whose descriptors have not been closed. */
  readonly openFiles = new Map<string, number | undefined>();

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

  /** The descriptor is the whole package's, so other bytes lie around the file. It is made only if it is read. */
  getRawFdSync(name: string): { fd: number; offset: number; length: number } {
    const [path, { openFiles }] = [this.locate(name), this];
    openFiles.set(name, openFiles.get(name));
    return {
      get fd(): number {
        return openFiles.set(name, openFiles.get(name) ?? openPackageOf(path)).get(name) as number;
      },
      offset: OTHER_FILES.length,
      length: statSync(path).size,
    };
  }

  closeRawFdSync(name: string): void {
    const fd = this.openFiles.get(name);
    if (fd !== undefined) closeSync(fd);
    this.openFiles.delete(name);
  }

  private locate(name: string): string {
    const path = (this.options.hasHar && HAR_RAWFILES.get(name)) || join(this.options.rawfileDir, name);
    if (name.split('/').includes('..') || !existsSync(path)) throw new BusinessError(9001005, 'Invalid relative path.');
    return path;
  }
}

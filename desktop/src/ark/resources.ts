import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import { PROJECT_ROOT } from './bundle.ts';

/** What `$r()` returns. */
interface Resource {
  params: [name: string, ...args: unknown[]];
}

const RESOURCE_FOLDERS = ['AppScope/resources', 'library/src/main/resources', 'entry/src/main/resources'];

export class BusinessError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** The app's strings and colours, merged over its modules as a HAP has them. */
export class Resources {
  private readonly values = new Map<string, string>();

  constructor(language: string) {
    for (const qualifier of ['base', language]) {
      for (const folder of RESOURCE_FOLDERS) {
        for (const kind of ['string', 'color']) this.read(kind, join(PROJECT_ROOT, folder, qualifier, 'element'));
      }
    }
  }

  /** A `ResourceStr` or `ResourceColor` as text. */
  resolve(value: unknown): string {
    if (typeof value !== 'object' || value === null) return String(value ?? '');
    const [name, ...args] = (value as Resource).params;
    const text = this.values.get(name);
    if (text === undefined) throw new Error(`No resource is named ${name}`);
    return format(text, ...args);
  }

  private read(kind: string, folder: string): void {
    const path = join(folder, `${kind}.json`);
    if (!existsSync(path)) return;
    const entries: { name: string; value: string }[] = JSON.parse(readFileSync(path, 'utf8'))[kind];
    for (const { name, value } of entries) this.values.set(`app.${kind}.${name}`, value);
  }
}

// Builds the npm package into web/dist: a bundle and types for each entry.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type BuildOptions, build } from 'esbuild';

const WEB = fileURLToPath(new URL('.', import.meta.url));
/** Each file at the top of web/src is `scenerevive/NAME`, through the wildcard in the `exports` of package.json. */
export const ENTRIES = readdirSync(`${WEB}src`)
  .filter((name) => name.endsWith('.ts'))
  .map((name) => basename(name, '.ts'));
const COMMON: BuildOptions = { absWorkingDir: WEB, bundle: true, target: 'chrome114', logLevel: 'warning' };
const WATCH: BuildOptions = { ...COMMON, entryPoints: ['src/watch.ts'], format: 'iife', minify: true };

/** The document-start script of `watch`, as text. */
export async function bundleWatch(): Promise<string> {
  return (await build({ ...WATCH, write: false })).outputFiles[0].text;
}

/** Types take seconds, and only a published package needs them. */
export async function buildWeb({ types = true } = {}): Promise<void> {
  await rm(`${WEB}dist/chunks`, { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  await Promise.all([
    build({
      ...COMMON,
      entryPoints: ENTRIES.filter((name) => name !== 'watch').map((name) => `src/${name}.ts`),
      format: 'esm',
      // The entries share one copy of the runtime.
      splitting: true,
      chunkNames: 'chunks/[hash]',
      external: ['three', 'three/*'],
      outdir: 'dist',
    }),
    build({ ...WATCH, outdir: 'dist' }),
    types && promisify(execFile)(process.execPath, [tsc, '--project', WEB]),
  ]);
}

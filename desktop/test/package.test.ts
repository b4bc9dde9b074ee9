// The root package, which is what npm installs from a tarball or a git URL.
import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { extname } from 'node:path';
import { build } from 'esbuild';
import { publint } from 'publint';
import { beforeAll, expect, test } from 'vitest';
import { buildWeb, ENTRIES } from '../../web/build.ts';
import { inPackage } from '../src/paths.ts';

let packed: string[];

beforeAll(async () => {
  await buildWeb();
  const listing = execSync('npm pack --dry-run --json --ignore-scripts', { cwd: inPackage(), encoding: 'utf8' });
  packed = Object.values(JSON.parse(listing))[0].files.map(({ path }) => path);
});

test('publint has nothing to say, and each entry is packed with its types', async () => {
  expect((await publint({ pkgDir: inPackage(), level: 'warning', pack: 'npm' })).messages).toEqual([]);
  const files = ENTRIES.flatMap((name) => [`web/dist/${name}.js`, `web/dist/types/${name}.d.ts`]);
  expect(packed).toEqual(expect.arrayContaining(files));
});

test('all that the installed drill imports is packed', async () => {
  const { metafile } = await build({
    absWorkingDir: inPackage(),
    entryPoints: ['main', 'app-main', 'page/probe', 'page/scene-page']
      .map((name) => `desktop/src/drill/${name}.ts`)
      .concat('entry/viewer/src/main.ts'),
    bundle: true,
    packages: 'external',
    format: 'esm',
    outdir: 'unwritten',
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => !packed.includes(path))).toEqual([]);
});

test.each([
  'native/core/src',
  'native/napi/src',
  'native/cli/src',
  'library/src/main/ets',
  'entry/src/main/resources/base/element',
])('all of %s is packed', (folder) => {
  const files = readdirSync(inPackage(folder), { recursive: true }).filter((name) => extname(name));
  expect(packed).toEqual(expect.arrayContaining(files.map((name) => `${folder}/${name}`)));
});

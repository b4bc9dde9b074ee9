import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import ts from 'typescript';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** The bytes that each source file adds to a minified bundle of an entry. */
async function contents(entry: string): Promise<Record<string, number>> {
  const entryPoints = [`web/src/${entry}.ts`];
  const options = { entryPoints, absWorkingDir: ROOT, bundle: true, minify: true, write: false };
  const { metafile } = await build({ ...options, format: 'esm', metafile: true });
  const [{ inputs }] = Object.values(metafile.outputs);
  return Object.fromEntries(Object.entries(inputs).map(([path, { bytesInOutput }]) => [path, bytesInOutput]));
}

test.each([
  ['webgl2', /three|webgpu-backend|device/],
  ['webgpu', /three/],
  ['three', /three\.webgpu|\/raw\//],
])('scenerevive/%s pulls in nothing that matches %s', async (entry, unwanted) => {
  const paths = Object.keys(await contents(entry));
  expect(paths).toContain('web/src/recovery/recovery.ts');
  expect(paths.filter((path) => unwanted.test(path))).toEqual([]);
});

test('the compiler lets a factory name only what was made before it', () => {
  const { config } = ts.readConfigFile(`${ROOT}tsconfig.json`, ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const path = `${ROOT}web/test/raw/typed.ts`;
  const program = ts.createProgram([path], options);
  const errors = program.getSemanticDiagnostics(program.getSourceFile(path));
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
});

// `node examples/configurator/build.js [FOLDER]` writes the finished page, by default to dist/ beside this file.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { PRODUCTS } from './catalogue.js';
import { makeModel } from './models.js';

const here = fileURLToPath(new URL('.', import.meta.url));
const outdir = process.argv[2] ?? join(here, 'dist');

await mkdir(join(outdir, 'models'), { recursive: true });
await copyFile(join(here, 'index.html'), join(outdir, 'index.html'));
for (const product of PRODUCTS) await writeFile(join(outdir, `models/${product.id}.glb`), await makeModel(product));
await build({
  entryPoints: [join(here, 'main.js'), join(here, 'style.css')],
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'chrome114',
});

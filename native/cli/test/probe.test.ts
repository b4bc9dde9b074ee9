import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { inPackage } from '../../../desktop/src/paths.ts';

// The bundle is committed, so that `cargo install` needs no Node.
it('holds the present page probe; `npm run probe` writes it', async () => {
  const { outputFiles } = await build({
    entryPoints: [inPackage('web/src/testing/device-probe.ts')],
    banner: { js: '// Generated from web/src/testing/device-probe.ts by `npm run probe`. Do not edit.' },
    bundle: true,
    format: 'iife',
    globalName: 'probe',
    minify: true,
    target: 'chrome114',
    write: false,
  });
  await expect(outputFiles[0].text).toMatchFileSnapshot('../src/drill/generated/probe.js');
});

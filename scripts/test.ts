// Builds everything, then runs the Rust tests and vitest. With arguments, only vitest, which gets them.
import { spawnSync } from 'node:child_process';
import { findBrowser } from '../desktop/src/find-browser.ts';
import { inPackage } from '../desktop/src/paths.ts';

/** Left to `npm run test:slow`, so that `npm test` takes under ten minutes on two cores. */
const SLOW = [
  'desktop/test/configurator.test.ts',
  'desktop/test/drill.test.ts',
  'desktop/test/demo.test.ts',
  'entry/viewer/test/viewer.test.ts',
  'native/napi/test/process.test.js',
  'native/cli/test/drill-host.test.ts',
  'web/test/examples.test.ts',
  'web/test/many-views.test.ts',
  'web/test/raw/three-webgpu.test.ts',
  'web/test/trim.test.ts',
  'web/test/ledger/hard-cases.test.ts',
  'web/test/ledger/scenes.test.ts',
  'web/test/ledger/budget.test.ts',
  'web/test/ledger/disk.test.ts',
  'web/test/ledger/pending-uploads.test.ts',
  'web/test/ledger/periodic-content.test.ts',
];

function passes(command: string, args: string[]): boolean {
  return spawnSync(command, args, { cwd: inPackage(), stdio: 'inherit' }).status === 0;
}

await import('./build.ts');
if (process.exitCode) process.exit();
findBrowser();
const args = process.argv.slice(2);
const rust = args.length > 0 || passes('cargo', ['test', '--workspace']);
const chosen = args.length
  ? args.flatMap((arg) => (arg === '--slow' ? SLOW : arg))
  : SLOW.flatMap((file) => ['--exclude', file]);
const rest = passes(process.execPath, [inPackage('node_modules/vitest/vitest.mjs'), 'run', ...chosen]);
if (!rust) console.error('The Rust tests failed: see the output of cargo above.');
process.exitCode = rust && rest ? 0 : 1;

// npm run check:chromium114: holds all code that runs in a page to what Chromium 114 has.
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { POSTER_WORKER } from '../../web/src/dom/poster-worker.ts';
import { check } from './check.ts';
import { CHROMIUM } from './support.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PAGE_CODE = ['web/src', 'entry/viewer/src', 'examples'];

const files = ts.sys.readDirectory(ROOT, ['.ts', '.js', '.jsx'], ['**/node_modules', '**/dist'], PAGE_CODE);
const findings = check(ROOT, files, { 'POSTER_WORKER.js': POSTER_WORKER });
for (const finding of findings) console.error(finding.replace(ROOT, ''));
console.log(`${files.length} files of page code, ${findings.length} uses of what Chromium ${CHROMIUM} lacks`);
process.exitCode = findings.length > 0 ? 1 : 0;

// Runs Khronos's WebGL conformance pages with every context on an adopted ledger, beside the plain browser.
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import type { BrowserContext } from 'playwright-core';
import sirv from 'sirv';
import { launchBrowser } from '../desktop/src/browser.ts';
import { BadInput } from '../desktop/src/drill/bad-input.ts';
import { runCommand } from '../desktop/src/drill/command.ts';
import { fromUser, inPackage } from '../desktop/src/paths.ts';
import { within } from '../desktop/src/wait.ts';

const USAGE =
  'npm run conformance -- FOLDER [--webgl 1|2] [--only REGEX] [--every N], where FOLDER is the sdk/tests of KhronosGroup/WebGL';
const SUITES: Record<string, string> = { 1: 'conformance', 2: 'conformance2' };
const PAGE_TIMEOUT_MS = 60_000;
/** These expect to see a loss, which an adopted context hides. */
const EXPECTS_A_LOSS = /\/(context-lost(-restored)?|transform_feedback|gl-get-(attrib|uniform)-location-errors)\.html$/;

/** The suite's pages report to this object. */
const HARNESS = `globalThis.failures = new Promise((resolve) => {
  const failed = [];
  globalThis.webglTestHarness = {
    reportResults: (_, success, message) => success || failed.push(message),
    notifyFinished: () => resolve(failed),
  };
});`;

const ADOPT = `import './web/src/guard.ts';
  import { Ledger } from './web/src/ledger/index.ts';
  const { prototype } = HTMLCanvasElement;
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(...call) {
      const context = Reflect.apply(...call);
      Ledger.of(context)?.adopt({});
      return context;
    },
  });`;

function chosenPages(): { folder: string; pages: string[]; version: string } {
  const options = {
    webgl: { type: 'string', default: '2' },
    only: { type: 'string', default: '' },
    every: { type: 'string', default: '1' },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const suite = SUITES[values.webgl];
  if (positionals.length !== 1 || !suite || !/^[1-9]\d*$/.test(values.every)) throw new BadInput(`usage: ${USAGE}`);
  const folder = fromUser(positionals[0]);
  const root = join(folder, suite);
  if (!existsSync(root)) throw new BadInput(`${folder} has no ${suite} folder. Usage: ${USAGE}`);
  const pages = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((name) => `${suite}/${name}`)
    .filter((name) => name.endsWith('.html') && new RegExp(values.only).test(name))
    .sort()
    .filter((_, at) => at % Number(values.every) === 0);
  if (!pages.length) throw new BadInput(`no page matches ${values.only}`);
  return { folder, pages, version: values.webgl };
}

/** The page's first failure, if it has one. */
async function failureOf(context: BrowserContext, url: string, script = ''): Promise<string | undefined> {
  const page = await context.newPage();
  try {
    await page.addInitScript(HARNESS + script);
    await page.goto(url, { waitUntil: 'domcontentloaded', timeout: PAGE_TIMEOUT_MS });
    return (await within('the page to finish', page.evaluate<string[]>('failures'), PAGE_TIMEOUT_MS))[0];
  } catch (error) {
    return (error as Error).message;
  } finally {
    await page.close();
  }
}

await runCommand('conformance', async () => {
  const { folder, pages, version } = chosenPages();
  const adopt = await build({ stdin: { contents: ADOPT, resolveDir: inPackage() }, bundle: true, write: false });
  const server = createServer(sirv(folder, { dev: true }));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const browser = await launchBrowser();
  const context = await browser.newContext();
  const counts = { pass: 0, 'fail without the ledger too': 0, 'expect to see a loss': 0, 'fail by the ledger': 0 };
  try {
    for (const name of pages) {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}?webglVersion=${version}`;
      const failure = await failureOf(context, url, adopt.outputFiles[0].text);
      if (failure === undefined) {
        counts.pass++;
        console.log(`${name} (pass)`);
        continue;
      }
      const ours = EXPECTS_A_LOSS.test(name) ? 'expect to see a loss' : 'fail by the ledger';
      const verdict = (await failureOf(context, url)) === undefined ? ours : 'fail without the ledger too';
      counts[verdict]++;
      console.log(`${name} (${verdict}): ${failure.split('\n')[0]}`);
    }
  } finally {
    await browser.close();
    server.close();
  }
  console.log(
    `Of ${pages.length} pages: ${Object.entries(counts)
      .map(([what, count]) => `${count} ${what}`)
      .join(', ')}.`,
  );
  return counts['fail by the ledger'] === 0;
});

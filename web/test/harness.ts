// Opens a small page, written inside a test, in a real Chromium.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build } from 'esbuild';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type BrowserOptions, crashGpu, launchBrowser } from '../../desktop/src/browser.ts';
import { difference, isBlank, SAME_PICTURE } from '../../desktop/src/pictures.ts';
import { installQt, launchQt } from './browsers/qt.ts';

const TESTS = fileURLToPath(new URL('.', import.meta.url));
/** Qt WebEngine has no GPU process to crash. */
export const ON_QT = process.env.SCENEREVIVE_ENGINE === 'qt';
const WAIT_MS = 20_000;
const BODY = '<div id="view" style="width:320px;height:240px"></div>';

export interface PageSpec {
  /** An ES module. It may import `scenerevive/*`, npm packages, and files relative to web/test. */
  script: string;
  /** By default a 320 x 240 `#view`. */
  body?: string;
  /** Scripts to run at document start. */
  before?: string[];
  /** Further files by path. The object is read at each request, and a function answers by itself. */
  files?: Record<string, string | Buffer | ((response: ServerResponse) => void)>;
  /** What the origin may store. With a few bytes, its disk is full. */
  quotaBytes?: number;
  context?: BrowserContextOptions;
  esbuild?: BuildOptions;
}

export interface TestPage {
  page: Page;
  /** Uncaught errors and unhandled rejections. A test fails if any is left at its end. */
  errors: string[];
  /** Console errors and warnings, GL errors among them. */
  warnings: string[];
  /** The value of an expression in the page. */
  run<T = unknown>(expression: string): Promise<T>;
  /** Waits for an expression to be true. */
  until(expression: string, timeoutMs?: number): Promise<void>;
  /** A PNG of the element, as the user sees it. */
  picture(selector?: string): Promise<Buffer>;
  /** The same with every `<img>` hidden, so that a poster cannot pass for a frame. */
  livePicture(selector?: string): Promise<Buffer>;
  crashGpu(): Promise<void>;
}

export async function bundle(script: string, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: script, resolveDir: TESTS, loader: 'ts' },
    bundle: true,
    format: 'esm',
    target: 'chrome114',
    write: false,
    logLevel: 'silent',
    ...options,
    alias: { scenerevive: `${TESTS}../src`, ...options.alias },
  });
  return outputFiles?.[0].text ?? '';
}

export function expectSamePicture(actual: Buffer, expected: Buffer, tolerance = SAME_PICTURE): void {
  expect(isBlank(expected), 'the reference picture is blank').toBe(false);
  expect(difference(actual, expected)).toBeLessThanOrEqual(tolerance);
}

/** One browser for the file or `describe` block. Returns the function that opens a page, closed after each test. */
export function useBrowser(options: BrowserOptions = {}): (spec: PageSpec) => Promise<TestPage> {
  let browser: Browser;
  const opened: { errors: string[]; close(): Promise<void> }[] = [];
  beforeAll(async () => {
    if (ON_QT) installQt();
    else browser = await launchBrowser(options);
  }, 600_000);
  afterAll(() => browser?.close());
  afterEach(async () => {
    const pages = opened.splice(0);
    for (const { close } of pages) await close();
    expect(pages.flatMap(({ errors }) => errors)).toEqual([]);
  });

  async function newTab(given: BrowserContextOptions): Promise<{ page: Page; close(): Promise<void> }> {
    if (ON_QT) {
      const app = await launchQt();
      await app.page.setViewportSize(given.viewport);
      return app;
    }
    const context = await browser.newContext(given);
    return { page: await context.newPage(), close: () => context.close() };
  }

  return async (spec) => {
    const server = await serve(spec);
    const { page, close } = await newTab({ viewport: { width: 480, height: 360 }, ...spec.context });
    const test = drive(page, browser);
    opened.push({ errors: test.errors, close: () => close().finally(server.close) });
    for (const script of spec.before ?? []) await page.addInitScript(script);
    if (spec.quotaBytes) {
      const session = await page.context().newCDPSession(page);
      await session.send('Storage.overrideQuotaForOrigin', {
        origin: new URL(server.url).origin,
        quotaSize: spec.quotaBytes,
      });
    }
    await page.goto(server.url);
    return test;
  };
}

export async function serve(spec: PageSpec): Promise<{ url: string; close(): void }> {
  const own: Record<string, [string, string]> = {
    '/': [
      'text/html',
      `<!doctype html><link rel="icon" href="data:,"><body style="margin:0">${spec.body ?? BODY}
      <script type="module" src="/page.js"></script>`,
    ],
    '/page.js': ['text/javascript', await bundle(spec.script, spec.esbuild)],
  };
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? '/', 'http://localhost').pathname;
    const [type, content] = own[path] ?? ['application/octet-stream', spec.files?.[path]];
    if (typeof content === 'function') return content(response);
    response.writeHead(content === undefined ? 404 : 200, { 'content-type': type }).end(content);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

export function drive(page: Page, browser: Browser): TestPage {
  const errors: string[] = [];
  const warnings: string[] = [];
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type())) warnings.push(message.text());
  });
  const picture = async (selector = '#view'): Promise<Buffer> => {
    const clip = await page.evaluate((css) => document.querySelector(css)?.getBoundingClientRect().toJSON(), selector);
    // The first screenshot after a GPU crash can find the compositor still starting.
    return page.screenshot({ clip }).catch(() => page.screenshot({ clip }));
  };
  const showImages = (shown: boolean): Promise<void> =>
    page.evaluate(
      (opacity) => {
        for (const image of document.images) image.style.opacity = opacity;
      },
      shown ? '' : '0',
    );
  return {
    page,
    errors,
    warnings,
    picture,
    run: (expression) => page.evaluate(expression),
    async until(expression, timeoutMs = WAIT_MS) {
      const deadline = Date.now() + timeoutMs;
      while (!(await page.evaluate(`Boolean(${expression})`))) {
        if (Date.now() > deadline || errors.length > 0) {
          const trail = await page.evaluate('String(globalThis.trail)');
          throw new Error([`not true: ${expression}`, `trail: ${trail}`, ...errors, ...warnings].join('\n'));
        }
        await new Promise((resolve) => setTimeout(resolve, 25));
      }
    },
    async livePicture(selector) {
      await showImages(false);
      return picture(selector).finally(() => showImages(true));
    },
    crashGpu: () => crashGpu(browser),
  };
}

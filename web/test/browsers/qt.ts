// Qt WebEngine is the nearest thing to ArkWeb that runs here: an embedded Chromium 112 on native GLES, with the
// validating decoder, and its GPU thread inside the app.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { installDebianPackages, installMesa, runSetup } from '../../../desktop/src/debian.ts';

const VERSION = '6.6.3';
const FOLDER = join(homedir(), '.cache', `scenerevive-qt-${VERSION}`);
const PACKAGES = `xvfb xauth python3-pip libgl1 libglx-mesa0 libxcb-cursor0 libxkbcommon-x11-0 libxcb-icccm4
  libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxkbfile1 libxtst6 libnss3 libxcomposite1 libxdamage1 libxrandr2`;

export function installQt() {
  installMesa();
  installDebianPackages(PACKAGES.split(/\s+/));
  if (existsSync(join(FOLDER, 'PySide6/QtWebEngineWidgets.abi3.so'))) return;
  const wheels = ['Essentials', 'Addons'].map((part) => `PySide6-${part}==${VERSION}`);
  if (!runSetup('python3', ['-m', 'pip', 'install', '--quiet', '--upgrade', '--target', FOLDER, ...wheels])) {
    throw new Error('pip could not install Qt WebEngine. Its reason is above.');
  }
}

/** An app with one web view. */
export async function launchQt() {
  const script = fileURLToPath(new URL('qt-view.py', import.meta.url));
  const app = spawn('xvfb-run', ['--auto-servernum', '--server-args=-screen 0 1024x768x24', 'python3', script], {
    stdio: 'pipe',
    env: {
      ...process.env,
      PYTHONPATH: FOLDER,
      QT_XCB_GL_INTEGRATION: 'xcb_egl',
      QTWEBENGINE_CHROMIUM_FLAGS: '--no-sandbox --ignore-gpu-blocklist',
    },
  });
  const exited = once(app, 'exit');
  let said = '';
  app.stderr.on('data', (text) => (said += text));
  for await (const address of createInterface(app.stdout)) {
    const browser = await chromium.connectOverCDP(address, { noDefaults: true });
    const [context] = browser.contexts();
    const page = context.pages()[0] ?? (await context.waitForEvent('page'));
    const close = async () => {
      await browser.close();
      app.stdin.end();
      await exited;
    };
    return { browser, page, close };
  }
  throw new Error(`Qt WebEngine did not start: ${said}`);
}

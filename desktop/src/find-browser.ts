import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { installDebianPackages, runSetup } from './debian.ts';

const require = createRequire(import.meta.url);

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'microsoft-edge'];
const MAC_APPS = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
const WINDOWS_PROGRAMS = [
  'Chromium/Application/chrome.exe',
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
];

/** Where Chromium, Chrome and Edge are usually installed, best first. */
export function usualPlaces(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): string[] {
  if (platform === 'win32') {
    const roots = [env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']].filter((root) => root !== undefined);
    return WINDOWS_PROGRAMS.flatMap((program) => roots.map((root) => join(root, program)));
  }
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  if (platform !== 'darwin') return onPath;
  const roots = ['/Applications', join(homedir(), 'Applications')];
  return [...MAC_APPS.flatMap((app) => roots.map((root) => join(root, `${app}.app/Contents/MacOS`, app))), ...onPath];
}

function installed(): string | undefined {
  const usual = usualPlaces(process.platform, process.env).find((path) => existsSync(path));
  if (usual) return usual;
  // Playwright takes most of a second to load, so it is asked last.
  const { chromium }: typeof import('playwright-core') = require('playwright-core');
  return existsSync(chromium.executablePath()) ? chromium.executablePath() : undefined;
}

function installPlaywrightBuild(): void {
  console.error("No Chromium, Chrome or Edge was found. Installing Playwright's Chromium.");
  const playwright = dirname(require.resolve('playwright-core/package.json'));
  runSetup(process.execPath, [join(playwright, 'cli.js'), 'install', '--no-shell', 'chromium']);
}

/** The browser that SCENEREVIVE_BROWSER names, else an installed one. With none, installs one and says so. */
export function findBrowser(): string {
  const named = process.env.SCENEREVIVE_BROWSER;
  if (named) {
    if (!existsSync(named)) throw new Error(`SCENEREVIVE_BROWSER names ${named}, which does not exist.`);
    return named;
  }
  if (!installed()) installDebianPackages(['chromium', 'fonts-dejavu-core']);
  if (!installed()) installPlaywrightBuild();
  const path = installed();
  if (!path)
    throw new Error('No browser could be installed. Install Chromium, Chrome or Edge, or set SCENEREVIVE_BROWSER.');
  return path;
}

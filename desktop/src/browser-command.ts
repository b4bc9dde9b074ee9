import { installMesa } from './debian.ts';
import { findBrowser } from './find-browser.ts';

/** What draws: SwiftShader, Mesa's software GLES driver (llvmpipe), or the machine's GPU. */
export type Driver = 'swiftshader' | 'mesa' | 'gpu';

export interface BrowserOptions {
  /** Keep Chromium's defaults: a second GPU crash blocks WebGL for two minutes. Otherwise crashes may repeat. */
  crashBlocking?: boolean;
  /** Offer a WebGPU adapter that renders. */
  webgpu?: boolean;
  /** By default SwiftShader, or what SCENEREVIVE_GPU says: `1` for the machine's GPU, or `mesa`. */
  driver?: Driver;
  /** Let pages reach other hosts than this machine. */
  network?: boolean;
  /** Open a window. */
  headed?: boolean;
  /** Further Chromium flags. */
  args?: string[];
}

const DRIVER_FLAGS: Record<Driver, string[]> = {
  swiftshader: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'],
  mesa: ['--enable-gpu', '--ignore-gpu-blocklist', '--use-gl=angle', '--use-angle=gles-egl'],
  gpu: ['--enable-gpu', '--ignore-gpu-blocklist'],
};
const NAMED_DRIVERS: Record<string, Driver> = { 1: 'gpu', mesa: 'mesa' };

export function driverOf(options: BrowserOptions): Driver {
  return options.driver ?? NAMED_DRIVERS[process.env.SCENEREVIVE_GPU ?? ''] ?? 'swiftshader';
}

function browserEnv(options: BrowserOptions): NodeJS.ProcessEnv {
  if (driverOf(options) !== 'mesa') return process.env;
  return { ...process.env, EGL_PLATFORM: 'surfaceless', LIBGL_ALWAYS_SOFTWARE: '1' };
}

function browserFlags(options: BrowserOptions): string[] {
  const driver = driverOf(options);
  const flags = ['--disable-background-networking', ...DRIVER_FLAGS[driver]];
  if (!options.crashBlocking) flags.push('--disable-gpu-process-crash-limit', '--disable-domain-blocking-for-3d-apis');
  if (options.webgpu) flags.push('--enable-unsafe-webgpu');
  if (options.webgpu && driver !== 'gpu') {
    // The last --enable-features wins, so Playwright's screenshot feature is named again.
    flags.push('--enable-features=Vulkan,CDPScreenshotNewSurface');
    flags.push('--use-vulkan=swiftshader', '--use-webgpu-adapter=swiftshader');
  }
  if (!options.network) flags.push('--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1');
  return [...flags, ...(options.args ?? [])];
}

export interface BrowserCommand {
  executablePath: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** How to start the browser, after installing what it needs. */
export function browserCommand(options: BrowserOptions): BrowserCommand {
  if (driverOf(options) === 'mesa') installMesa();
  return { executablePath: findBrowser(), args: browserFlags(options), env: browserEnv(options) };
}

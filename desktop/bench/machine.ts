import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { launchBrowser } from '../src/browser.ts';
import type { Driver } from '../src/browser-command.ts';
import { inPackage } from '../src/paths.ts';

const ENGINES = ['three', 'playcanvas', '@babylonjs/core'];

/** One sentence on what the figures were measured with. */
export async function describeMachine(drivers: Driver[]): Promise<string> {
  const browsers: string[] = [];
  for (const driver of drivers) browsers.push(await describeBrowser(driver));
  const versions = ENGINES.map(
    (name) => `${name} ${JSON.parse(readFileSync(inPackage('node_modules', name, 'package.json'), 'utf8')).version}`,
  );
  return `${browsers.join('; ')}; ${availableParallelism()} cores of ${cpus()[0].model.trim()}; ${versions.join(', ')}.`;
}

/** The browser is asked what it really draws on, since it falls back to SwiftShader without a word. */
async function describeBrowser(driver: Driver): Promise<string> {
  const browser = await launchBrowser({ driver });
  try {
    const page = await browser.newPage();
    const gpu = await page.evaluate(() => {
      const gl = document.createElement('canvas').getContext('webgl2');
      const names = gl?.getExtension('WEBGL_debug_renderer_info');
      return names && gl?.getParameter(names.UNMASKED_RENDERER_WEBGL);
    });
    if (!gpu || (driver === 'mesa' && !gpu.includes('llvmpipe'))) {
      throw new Error(`the browser offers no WebGL 2 on the driver "${driver}"; choose another with --drivers`);
    }
    return `Chromium ${browser.version()} on ${gpu}`;
  } finally {
    await browser.close();
  }
}

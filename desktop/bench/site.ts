import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import sirv from 'sirv';
import { inPackage } from '../src/paths.ts';
import { type ContestantName, contestant } from './contestants.ts';

/** Serves the contestants' pages and the models, on this machine only. */
export class Site {
  private readonly folders: string[];
  private readonly pages = new Map<string, Promise<string>>();
  private readonly server: Server = createServer((request, response) => {
    const [, folder, ...path] = (request.url ?? '').split('/');
    const root = this.folders[Number(folder)];
    request.url = `/${path.join('/')}`;
    if (root) sirv(root, { dev: true, etag: true })(request, response);
    else response.writeHead(404).end();
  });

  private constructor(
    private readonly scratch: string,
    private readonly baseline?: string,
  ) {
    this.folders = [scratch];
  }

  /** `baseline` is the checkout whose runtime the baseline contestants run. */
  static async start(baseline?: string): Promise<Site> {
    await mkdir(inPackage('.cache'), { recursive: true });
    const site = new Site(await mkdtemp(inPackage('.cache', 'bench-')), baseline);
    await once(site.server.listen(0, '127.0.0.1'), 'listening');
    return site;
  }

  /** The file's neighbours are served too, since a .gltf may name them. */
  urlOf(file: string): string {
    if (!this.folders.includes(dirname(file))) this.folders.push(dirname(file));
    const { port } = this.server.address() as AddressInfo;
    return `http://127.0.0.1:${port}/${this.folders.indexOf(dirname(file))}/${encodeURIComponent(basename(file))}`;
  }

  async write(name: string, content: Uint8Array | string): Promise<string> {
    const file = join(this.scratch, name);
    await writeFile(file, content);
    return file;
  }

  /** The URL of a contestant's page, bundled as for production. `folder` is under `pages/`, and `three` names a package. */
  page(name: ContestantName, folder = '', three = 'three'): Promise<string> {
    const { page, role } = contestant(name);
    const stem = `${three}-${folder}${name}`;
    const checkout = role === 'baseline' ? this.baseline : undefined;
    const url = this.pages.get(stem) ?? this.bundle(stem, join(folder, page), checkout ?? inPackage(), three);
    this.pages.set(stem, url);
    return url;
  }

  async close(): Promise<void> {
    this.server.close();
    await rm(this.scratch, { recursive: true, force: true });
  }

  private async bundle(name: string, module: string, checkout: string, three: string): Promise<string> {
    await build({
      entryPoints: [inPackage('desktop/bench/pages', `${module}.ts`)],
      absWorkingDir: inPackage(),
      // An alias is resolved from here, so another checkout's runtime brings no second three.js.
      alias: { scenerevive: join(checkout, 'web/src'), three },
      outfile: join(this.scratch, `${name}.js`),
      bundle: true,
      minifySyntax: true,
      minifyWhitespace: true,
      format: 'esm',
      target: 'chrome114',
      external: ['node:*'],
      logLevel: 'error',
    });
    const html = `<!doctype html><link rel="icon" href="data:,"><body style="margin:0"><div id="view"></div><script type="module" src="${name}.js"></script>`;
    return this.urlOf(await this.write(`${name}.html`, html));
  }
}

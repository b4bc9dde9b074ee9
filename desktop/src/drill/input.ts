// Turns what the user named into a page for the app to open.
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { unescape as decodeUri } from 'node:querystring';
import type { ExtraFile } from '../arkweb/chromium-engine.ts';
import type { Size } from '../arkweb/tab.ts';
import { inPackage } from '../paths.ts';
import { builtViewer } from '../rawfiles.ts';
import { BadInput } from './bad-input.ts';
import { bundle } from './bundle.ts';
import { externalFiles } from './model-files.ts';

export interface DrillPage {
  kind: 'viewer' | 'module' | 'folder';
  title: string;
  /** The folder that the app serves as the root of `ORIGIN`. */
  root: string;
  src: string;
  files: Record<string, ExtraFile>;
  size: Size;
  /** `files` holds the `--act` module, at `ACT_URL`. */
  hasAct?: boolean;
}

export const ORIGIN = 'https://drill.scenerevive.invalid';
export const ACT_URL = `${ORIGIN}/scenerevive-act.js`;
/** The name of `root` among the app's rawfiles. */
export const RAWFILE_FOLDER = 'page';

const SIZES = {
  viewer: { width: 640, height: 480 },
  module: { width: 320, height: 240 },
  folder: { width: 800, height: 600 },
};
/** Deep enough that a URI which climbs out of the model's folder does not land on the viewer's own files. */
export const MODEL_FOLDER = `${ORIGIN}/model${'/-'.repeat(8)}/`;
const MODULE_EXTENSIONS = /^\.(m?[jt]s|[jt]sx)$/;
const SCRIPT = 'text/javascript';

async function viewerPage(taskId: string, model?: string): Promise<DrillPage> {
  const query = new URLSearchParams({ task: taskId });
  const files: DrillPage['files'] = {};
  if (model) {
    const name = encodeURIComponent(basename(model));
    query.set('model', MODEL_FOLDER + name);
    for (const [uri, path] of [[name, model], ...externalFiles(model)]) {
      files[new URL(MODEL_FOLDER + uri).href] = { path, mimeType: 'application/octet-stream' };
    }
  }
  const title = model ? basename(model) : 'the demo room';
  const src = `${ORIGIN}/index.html?${query}`;
  return { kind: 'viewer', title, root: await builtViewer('release'), src, files, size: SIZES.viewer };
}

async function modulePage(path: string): Promise<DrillPage> {
  const contents = `
    import * as scene from ${JSON.stringify(path)};
    import { showScene } from ${JSON.stringify(inPackage('desktop/src/drill/page/scene-page.ts'))};
    showScene(scene);`;
  const root = dirname(path);
  const loader = { [extname(path)]: /ts$/i.test(path) ? 'ts' : 'tsx' } as const;
  const { text } = await bundle(root, {
    stdin: { contents, resolveDir: root },
    loader: extname(path) === extname(path).toLowerCase() ? {} : loader,
  });
  const html = `<!doctype html><meta charset="utf-8"><body style="margin:0;height:100vh">
    <script type="module" src="scenerevive-scene.js"></script>`;
  const src = `${ORIGIN}/scenerevive-scene.html`;
  const files = {
    [src]: { text: html, mimeType: 'text/html' },
    [`${ORIGIN}/scenerevive-scene.js`]: { text, mimeType: SCRIPT },
  };
  return { kind: 'module', title: basename(path), root, src, files, size: SIZES.module };
}

/** Source as a dev server would take it: module scripts that import packages, or are TypeScript, are bundled. */
async function bundledScripts(root: string, html: string): Promise<DrillPage['files']> {
  const files: DrillPage['files'] = {};
  if (/<script[^>]*\btype=["']?importmap/i.test(html)) return files;
  for (const [tag] of html.matchAll(/<script[^>]*\btype=["']?module[^>]*>/gi)) {
    const src = /\ssrc=(?:"([^"]+)"|'([^']+)'|([^\s>]+))/i.exec(tag)?.slice(1).find(Boolean);
    const url = new URL(src ?? 'about:blank', ORIGIN);
    const path = join(root, decodeUri(url.pathname));
    if (url.origin !== ORIGIN || !existsSync(path)) continue;
    try {
      const { text, needed } = await bundle(root, { entryPoints: [path] });
      if (needed) files[url.href] = { text, mimeType: SCRIPT };
    } catch (error) {
      // Finished JavaScript may hold imports that never run. The browser is the judge of that.
      if (!/\.m?js$/i.test(path)) throw error;
    }
  }
  return files;
}

async function folderPage(root: string, name: string): Promise<DrillPage> {
  const path = join(root, name);
  if (!existsSync(path)) throw new BadInput(`${root} has no ${name}`);
  const files = await bundledScripts(root, readFileSync(path, 'utf8'));
  const src = `${ORIGIN}/${encodeURIComponent(name)}`;
  return { kind: 'folder', title: basename(root), root, src, files, size: SIZES.folder };
}

export async function preparePage(input: string | undefined, taskId: string): Promise<DrillPage> {
  if (input === undefined) return viewerPage(taskId);
  if (!existsSync(input)) throw new BadInput(`${input} does not exist`);
  if (statSync(input).isDirectory()) return folderPage(input, 'index.html');
  const extension = extname(input).toLowerCase();
  if (extension === '.glb' || extension === '.gltf') return viewerPage(taskId, input);
  if (extension === '.html') return folderPage(dirname(input), basename(input));
  if (MODULE_EXTENSIONS.test(extension)) return modulePage(input);
  throw new BadInput(`${input} is not a glTF model (.glb, .gltf), a scene module (.js, .ts) or a folder`);
}

/** Adds the `--act` module to a page. */
export async function withAct(page: DrillPage, path: string): Promise<DrillPage> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new BadInput(`--act ${path} is not a file`);
  const { text } = await bundle(dirname(path), { entryPoints: [path] });
  return { ...page, hasAct: true, files: { ...page.files, [ACT_URL]: { text, mimeType: SCRIPT } } };
}

/** Makes a rawfile folder in which `root` goes by `name`, and gives its path. */
export function linkRawfiles(scratch: string, name: string, root: string): string {
  const rawfiles = join(scratch, 'rawfile');
  mkdirSync(rawfiles, { recursive: true });
  symlinkSync(root, join(rawfiles, name), 'junction');
  return rawfiles;
}

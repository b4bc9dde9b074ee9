// The app under test and the page in it: starting, opening, polling and screenshots.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Stats, ViewModel } from '../ark/index.ts';
import type { Area, Size } from '../arkweb/tab.ts';
import { findBrowser } from '../find-browser.ts';
import type { TrailRecord } from '../host/component.ts';
import { buildNative } from '../native.ts';
import { inPackage } from '../paths.ts';
import { removeScratch } from '../scratch.ts';
import { until } from '../wait.ts';
import { AppProcess } from './app-process.ts';
import { BadInput } from './bad-input.ts';
import { bundle } from './bundle.ts';
import { type DrillPage, linkRawfiles, ORIGIN, RAWFILE_FOLDER } from './input.ts';
import type { PageStatus, Probe, ProbeSettings } from './page/probe.ts';

/** Who recovers the page: SceneRevive's runtime in it, its own code, or `watch`. */
export type Mode = 'runtime' | 'own' | 'watch';

const FIRST_EPOCH = 17;
/** A view that draws into a target at every frame never has nothing due. */
const SETTLE_MS = 5000;

export class Testbed {
  app!: AppProcess;
  /** Every line of the trail that has not been taken yet, across restarts of the app. */
  readonly trail: TrailRecord[] = [];
  readonly errors: string[] = [];
  /** Until the first load shows otherwise. */
  mode: Mode = 'runtime';
  /** False for a page that has no view in its top document, as when it draws in a worker. */
  hasView = true;
  holdClock = true;
  crashBlocking = false;
  private readonly scratch = mkdtempSync(join(tmpdir(), 'scenerevive-'));
  private readonly rawfileDir: string;
  private probeScript?: string;

  constructor(
    readonly page: DrillPage,
    readonly taskId: string,
    readonly size: Size,
    readonly hilog: string,
  ) {
    this.rawfileDir = linkRawfiles(this.scratch, RAWFILE_FOLDER, page.root);
    process.once('exit', () => removeScratch(this.scratch));
  }

  /** The app's files and its browser's profile outlast it, as on a phone. */
  async startApp(): Promise<void> {
    const filesDir = join(this.scratch, 'files');
    mkdirSync(filesDir, { recursive: true });
    const env = { SCENEREVIVE_BROWSER: findBrowser(), SCENEREVIVE_NATIVE: dirname(buildNative().library) };
    this.app = new AppProcess(env);
    await this.app.call('start', {
      rawfileDir: this.rawfileDir,
      filesDir,
      profile: join(this.scratch, 'profile'),
      hilog: this.hilog,
      size: this.size,
      files: this.page.files,
      crashBlocking: this.crashBlocking,
      webgpu: this.page.kind === 'folder',
      network: this.page.kind === 'folder',
      args: ['--js-flags=--expose-gc'],
    });
  }

  async open(crashAtUpload?: number): Promise<void> {
    this.probeScript ??= (
      await bundle(inPackage(), { entryPoints: ['./desktop/src/drill/page/probe.ts'], format: 'iife' })
    ).text;
    const settings: ProbeSettings = { taskId: this.taskId, holdClock: this.holdClock, crashAtUpload };
    const startScript = `globalThis.sceneReviveDrillSettings = ${JSON.stringify(settings)};\n${this.probeScript}`;
    await this.app.call('open', this.page.src, startScript, {
      taskIds: [this.taskId],
      rawfileDir: RAWFILE_FOLDER,
      firstEpoch: FIRST_EPOCH,
      resumeKey: 'drill',
      watch: this.mode === 'watch',
    });
  }

  /** Leaves the page, if one is open, and deletes what it stored, so that the next visit is a first one. */
  reset(): Promise<void> {
    return this.app.call('reset', ORIGIN);
  }

  /** Calls the probe in the page. */
  probe<M extends keyof Probe>(method: M, ...args: Parameters<Probe[M]>): Promise<Awaited<ReturnType<Probe[M]>>> {
    return this.app.call('evaluate', `sceneReviveDrill.${method}(...${JSON.stringify(args)})`) as Promise<
      Awaited<ReturnType<Probe[M]>>
    >;
  }

  /** Undefined between documents. */
  pageStatus(): Promise<PageStatus | undefined> {
    return this.probe('status').catch(() => undefined);
  }

  /** Collects new trail lines and page errors, and gives the authority's view model. */
  async poll(): Promise<{ view: ViewModel | null; stats: Stats }> {
    const { trail, errors, view, stats } = await this.app.call('poll');
    this.trail.push(...trail);
    this.errors.push(...errors);
    return { view, stats };
  }

  /** A view that is out of sight may be left without a context. */
  async scrollToView(): Promise<void> {
    await this.probe('area').catch(() => {});
  }

  /** The part of the window that the view takes. */
  async area(): Promise<Area> {
    const { x, y, width, height } = await this.probe('area');
    return { x, y, width, height };
  }

  /** A screenshot of the view. */
  async screenshot(): Promise<Buffer> {
    const { x, y, width, height, scrollX, scrollY } = await this.probe('area');
    if (width < 1 || height < 1) throw new BadInput('the canvas has no size, or cannot be scrolled into sight');
    const whole = width === this.size.width && height === this.size.height;
    return this.app.call('screenshot', whole ? undefined : { x: x + scrollX, y: y + scrollY, width, height });
  }

  /** Waits until the poster, the read-backs and the checkpoint are done, as they are a moment after a user stops. */
  async awaitIdle(): Promise<void> {
    const isSettled = async (): Promise<boolean> => (await this.probe('status')).view?.settled ?? true;
    await until('the view to settle', isSettled, SETTLE_MS).catch(() => {});
    await until('the checkpoint to be written', async () => (await this.poll()).stats.diskJobs === 0);
  }

  async close(): Promise<void> {
    await this.app?.stop();
  }
}

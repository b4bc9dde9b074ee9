// What can be measured only with the bridge and the authority in place: the release viewer in the desktop host.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Component } from '../src/host/component.ts';
import { Host } from '../src/host/host.ts';
import { difference, isBlank, SAME_PICTURE } from '../src/pictures.ts';
import { builtViewer } from '../src/rawfiles.ts';
import { until } from '../src/wait.ts';
import type { Options } from './options.ts';
import { SCENE_SIZE } from './scenes.ts';

export interface Activity {
  frames: number;
  timers: number;
  bridgeCalls: number;
}

export interface HostedTrial {
  coldLoadMs: number;
  /** From SIGKILL to the poster being in ArkUI's tree. */
  posterMs: number | null;
  /** From SIGKILL to READY. */
  reloadMs: number;
  samePicture: boolean;
  /** In `REST_MS` at rest. */
  atRest: Activity;
}

export const REST_MS = 5000;
const QUIET_MS = 2000;

/** The desktop host carries each bridge call in one synchronous request. */
const COUNT_ACTIVITY = `
  globalThis.activity = { frames: 0, timers: 0, bridgeCalls: 0 };
  const counters = { requestAnimationFrame: 'frames', requestIdleCallback: 'timers', setTimeout: 'timers', setInterval: 'timers' };
  for (const [name, counter] of Object.entries(counters)) {
    const schedule = window[name];
    window[name] = (callback, ...rest) => schedule((...args) => (activity[counter]++, callback(...args)), ...rest);
  }
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    activity.bridgeCalls++;
    send.call(this, body);
  };
  globalThis[Symbol.for('scenerevive.inspector')] = { register: (view) => (globalThis.benchView = view) };`;

export async function measureHosted({ rounds, drivers: [driver] }: Options): Promise<HostedTrial[]> {
  const viewer = await builtViewer('release');
  const filesDir = await mkdtemp(join(tmpdir(), 'scenerevive-bench-'));
  const trials: HostedTrial[] = [];
  try {
    for (let round = 0; round < rounds; round++) {
      const host = await Host.start({
        rawfileDir: dirname(viewer),
        filesDir,
        driver,
        size: SCENE_SIZE,
        startScripts: [COUNT_ACTIVITY],
      });
      trials.push(await runTrial(host, `${basename(viewer)}/index.html`).finally(() => host.close()));
    }
  } finally {
    await rm(filesDir, { recursive: true, force: true });
  }
  return trials;
}

async function runTrial(host: Host, src: string): Promise<HostedTrial> {
  const openedAt = performance.now();
  const component = await host.open(src, { taskIds: ['GL-0814'] });
  try {
    const coldLoadMs = (await nextReady(component)) - openedAt;
    const atRest = await activityAtRest(component);
    const before = await component.page.tab.screenshot();

    let posterAt: number | undefined;
    component.screen.onChange(() => {
      if (posterAt === undefined && component.screen.html().includes('scenerevive-poster'))
        posterAt = performance.now();
    });
    const killedAt = performance.now();
    const [readyAt] = await Promise.all([nextReady(component), host.engine.killRenderProcess()]);
    await component.page.tab.evaluate("for (const image of document.images) image.style.opacity = '0'");
    const samePicture = !isBlank(before) && difference(before, await component.page.tab.screenshot()) <= SAME_PICTURE;
    return {
      coldLoadMs,
      posterMs: posterAt === undefined ? null : posterAt - killedAt,
      reloadMs: readyAt - killedAt,
      samePicture,
      atRest,
    };
  } finally {
    component.screen.unmount();
  }
}

function nextReady(component: Component): Promise<number> {
  let readyAt: number | undefined;
  component.onTrail = ({ name }) => {
    if (name === 'READY') readyAt ??= performance.now();
  };
  return until('READY', () => readyAt, 120_000);
}

async function activityAtRest({ page: { tab } }: Component): Promise<Activity> {
  await until('the view to rest', () => tab.evaluate('benchView.settled'));
  await sleep(QUIET_MS);
  await tab.evaluate('activity = { frames: 0, timers: 0, bridgeCalls: 0 }');
  await sleep(REST_MS);
  return tab.evaluate('activity');
}

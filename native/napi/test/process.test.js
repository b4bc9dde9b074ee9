// Each of these needs a process of its own: to kill, to restrict, or to measure.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { buildNative } from '../../../desktop/src/native.ts';

const { library } = buildNative();
const APP = fileURLToPath(new URL('app.js', import.meta.url));
const onPosix = test.skipIf(process.platform === 'win32');

/** An app's filesDir. `runApp` runs the app once on it. */
function install() {
  const filesDir = mkdtempSync(join(tmpdir(), 'scenerevive-files-'));
  onTestFinished(() => rmSync(filesDir, { recursive: true }));
  const folder = join(filesDir, 'scenerevive');
  const log = join(filesDir, 'hilog.txt');
  const runApp = (scenario, argument = '') =>
    new Promise((resolve, reject) => {
      const env = { ...process.env, SCENEREVIVE_HILOG: scenario === 'flood' ? log : '' };
      // A small young generation keeps V8's own growth out of the flood's memory figure.
      const args = ['--max-semi-space-size=1', APP, library, filesDir, scenario, String(argument)];
      execFile(process.execPath, args, { env }, (error, stdout) => {
        if (error && error.signal !== 'SIGKILL') reject(error);
        else resolve(JSON.parse(stdout));
      });
    });
  return { filesDir, folder, log, runApp, file: () => join(folder, readdirSync(folder)[0]) };
}

onPosix('SIGKILL at 200 moments of a write leaves the old checkpoint or the new, whole', async () => {
  // From the first sign of the write to well after its rename, evenly on a logarithmic scale.
  const delays = fc.sample(fc.noBias(fc.integer({ min: 0, max: 1500 })), { seed: 1, numRuns: 200 });
  const kept = { old: 0, new: 0 };
  async function lane() {
    const { runApp, folder } = install();
    let last = (await runApp('plain')).generation;
    let wasKilled = false;
    while (wasKilled || delays.length > 0) {
      const delay = delays.pop();
      const found = await (delay === undefined ? runApp('plain') : runApp('kill-in-write', 2 ** (delay / 100)));
      expect(found).toMatchObject({ whole: true, loaded: 1 });
      expect([last, last + 1]).toContain(found.generation);
      if (wasKilled) kept[found.generation === last ? 'old' : 'new']++;
      [last, wasKilled] = [found.generation, delay !== undefined];
    }
    expect(readdirSync(folder)).toHaveLength(1);
  }
  await Promise.all([lane(), lane(), lane(), lane(), lane()]);
  expect(kept.old + kept.new).toBe(200);
  expect(Math.min(kept.old, kept.new), 'the kills must fall on both sides of the rename').toBeGreaterThan(0);
});

const opened = (error) => ({ loaded: 1, state: 'READY', errors: [expect.stringContaining(error)] });

test('a corrupt file is logged and replaced', async () => {
  const { runApp, file } = install();
  await runApp('plain');
  writeFileSync(file(), readFileSync(file()).subarray(0, 5000));
  expect(await runApp('plain')).toMatchObject({ ...opened('read: corrupt file'), generation: 0 });
  expect(await runApp('plain')).toMatchObject({ errors: [], generation: 1, whole: true });
});

test.runIf(process.platform === 'linux')('a full disk is logged, and the old checkpoint stays', async () => {
  const { runApp } = install();
  await runApp('plain');
  expect(await runApp('full-disk')).toMatchObject(opened('write: No space left'));
  expect(await runApp('plain')).toMatchObject({ generation: 1, whole: true });
});

onPosix('a read-only folder is logged once', async () => {
  const { runApp, filesDir } = install();
  chmodSync(filesDir, 0o555);
  expect(await runApp('unprivileged')).toMatchObject(opened('write: Permission denied'));
});

onPosix('a disk that never answers blocks neither the UI thread nor the page', async () => {
  const { runApp, file } = install();
  await runApp('plain');
  const path = file();
  rmSync(path);
  execFileSync('mkfifo', [path]);
  expect(await runApp('stalled-disk')).toEqual({ early: 0, late: 1, accepted: true });
});

test('expired and surplus files are removed', async () => {
  const { runApp, folder } = install();
  await runApp('plain');
  for (const hours of [...Array(20).keys(), 25]) {
    const date = new Date(Date.now() - (hours + 0.5) * 3_600_000);
    writeFileSync(join(folder, `${hours}.checkpoint`), '');
    utimesSync(join(folder, `${hours}.checkpoint`), date, date);
  }
  expect((await runApp('plain')).generation).toBe(1);
  const others = readdirSync(folder).filter((name) => name.length < 64);
  expect(others.sort()).toEqual([...Array(15).keys()].map((hours) => `${hours}.checkpoint`).sort());
});

test("100,000 reports stay within HiLog's limits and flat memory, and spare another page's READY", async () => {
  const { runApp, log } = install();
  const { grownBytes, quietPage, epoch, stats } = await runApp('flood');
  expect(epoch).toBe(100_017);
  expect(stats.trailLines).toBeLessThanOrEqual(400);
  expect(grownBytes).toBeLessThan(4 * 1024 * 1024);

  const lines = readFileSync(log, 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => Number(line.split('seq=')[1]))).toEqual(lines.map((_, index) => index + 1));
  expect(lines.filter((line) => line.includes(` READY page=${quietPage} `))).toHaveLength(1);
  const bytesBySecond = new Map();
  for (const line of lines) {
    const second = line.slice(0, line.indexOf('.'));
    bytesBySecond.set(second, (bytesBySecond.get(second) ?? 0) + line.length - line.indexOf('SceneRevive'));
  }
  expect(Math.max(...bytesBySecond.values())).toBeLessThan(51_200);
  expect(lines.join('\n').length).toBeLessThan(256 * 1024);
});

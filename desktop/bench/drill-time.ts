import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../src/paths.ts';
import { modelFile } from './scenes.ts';
import type { Site } from './site.ts';

export interface DrillTime {
  scene: string;
  rounds: number;
  seconds: number;
}

const SCENES = ['small', 'room'];
const ROUNDS = [2, 20];

/** The whole of `npm start`, from its first line to its report. A drill that does not hold is an error. */
export async function timeDrills(site: Site): Promise<DrillTime[]> {
  const out = await mkdtemp(join(tmpdir(), 'scenerevive-bench-'));
  const drill = (file: string, rounds: number): Promise<unknown> => {
    const options = [file, '--faults', 'gpu-crash,lose', '--rounds', `${rounds}`, '--out', out];
    const command = ['scripts/run.mjs', 'desktop/src/drill/main.ts', ...options];
    return promisify(execFile)(process.execPath, command, { cwd: PACKAGE_ROOT });
  };
  const times: DrillTime[] = [];
  try {
    for (const scene of SCENES) {
      const file = await modelFile(scene, site);
      // The first run builds whatever is out of date.
      if (times.length === 0) await drill(file, 1);
      for (const rounds of ROUNDS) {
        const start = performance.now();
        await drill(file, rounds);
        times.push({ scene, rounds, seconds: (performance.now() - start) / 1000 });
      }
    }
  } finally {
    await rm(out, { recursive: true, force: true });
  }
  return times;
}

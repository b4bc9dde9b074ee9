// The shop example, built and drilled as its own team would.
import { execFileSync } from 'node:child_process';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { inPackage } from '../src/paths.ts';
import { folderWith, runDrill, SLOW } from './support.ts';

const FAULTS = ['gpu-crash', 'lose', 'render-kill', 'app-kill'];

/** The share of a picture's pixels that pass the test. */
function share(png, passes) {
  const { data } = PNG.sync.read(png);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) if (passes(...data.subarray(at, at + 3))) count++;
  return count / (data.length / 4);
}

test('the shopper comes back to the second product, with its fabric and photo', SLOW, async () => {
  const folder = folderWith();
  execFileSync(process.execPath, [inPackage('examples/configurator/build.js'), `${folder}/shop`]);
  const act = inPackage('examples/configurator/act.js');
  const { code, output, results, read } = await runDrill(folder, 'shop', '--act', act, '--faults', FAULTS.join());
  expect(code, output).toBe(0);
  expect(results.rounds.map(({ fault }) => fault)).toEqual(FAULTS);
  // Its label is drawn again in the outage, on a 2D canvas that has died with the GPU.
  expect(results.rounds[0].selected).toBe('Seat');
  for (const round of results.rounds) {
    expect(round).toMatchObject({ held: true, live: 'camera', notes: [] });
    // Nothing in the page is green or magenta until the shopper has chosen the velvet and the sunset.
    expect(share(read(round.after), (r, g, b) => g > r * 1.5 && g > b)).toBeGreaterThan(0.05);
    expect(share(read(round.after), (r, g, b) => r > 100 && r > g * 2 && b > g)).toBeGreaterThan(0.0005);
  }
  const log = String(read('hilog.txt'));
  expect(log.match(/ RESUME .*camera=kept/g)).toHaveLength(2);
  expect(log.slice(log.indexOf(' LOST '))).not.toMatch(/CHECKPOINT_DROPPED|UNSAVED/);
});

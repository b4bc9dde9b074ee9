import { expect, test } from 'vitest';
import { inNewBrowser } from '../bench/browser.ts';
import { drawChart } from '../bench/chart.ts';
import { parseOptions } from '../bench/options.ts';
import { countBlanks } from '../bench/probes/blank-frames.ts';
import { traceTasks } from '../bench/probes/longest-task.ts';
import { withSpread } from '../bench/statistics.ts';
import { judge } from '../bench/targets.ts';
import { interleaved } from '../bench/trials.ts';

const trial = (contestant, recoveryMs, samePicture = true, condition = 'room on Mesa') => ({
  condition,
  contestant,
  measured: { recoveryMs, samePicture, firstFrameMs: 1000 },
});
const speedVerdict = (...recovery) => judge({ machine: '', recovery })[0];

test('the time to beat is that of the fastest peer that brought its picture back', () => {
  const peers = [trial('handler', 3000), trial('fresh', 2000), trial('babylon', 100, false), trial('limit', 50)];
  expect(speedVerdict(trial('revive', 500), ...peers)).toMatchObject({ result: 'revive 4.00x', met: true });
  expect(speedVerdict(trial('revive', 500), trial('attach', 1250), ...peers)).toMatchObject({
    result: 'revive 4.00x, attach 1.60x',
    met: false,
  });
});

test('one wrong picture or failed trial misses the target, however fast the rest were', () => {
  const rest = [trial('revive', 100), trial('revive', 100), trial('fresh', 3000)];
  expect(speedVerdict(...rest).met).toBe(true);
  expect(speedVerdict(...rest, trial('revive', 100, false)).met).toBe(false);
  expect(speedVerdict(...rest, { condition: 'room on Mesa', contestant: 'revive', error: 'timed out' }).met).toBe(
    false,
  );
});

test('workloads are judged against the plain page, by their median and by their worst', () => {
  const workloads = [
    [1, 10, 20, 2],
    [1.02, 60, 100, 8],
    [1.3, 5, 5, 0],
  ].flatMap(([ratio, held, peak, task], index) => [
    {
      condition: `${index}`,
      contestant: 'fresh',
      measured: { frameMs: 2, heldMb: 300, peakMb: 400, longestTaskMs: 9 },
    },
    {
      condition: `${index}`,
      contestant: 'attach',
      measured: { frameMs: 2 * ratio, heldMb: 300 + held, peakMb: 400 + peak, longestTaskMs: 9 + task },
    },
  ]);
  expect(judge({ machine: '', workloads }).map(({ result, met }) => [result, met])).toEqual([
    ['attach 1.02x', true],
    ['attach 1.30x', false],
    ['attach 60 MB', true],
    ['attach 100 MB', false],
    ['attach 8 ms', true],
  ]);
});

test('the probes see one blank frame and a task of 20 ms', () =>
  inNewBrowser({}, async (context) => {
    const page = await context.newPage();
    await page.setContent('<body style="margin:0"><div style="height:60vh;background:teal"></div>');
    const flash = (opacity) => () =>
      page.evaluate(async (value) => {
        for (const next of [value, '1']) {
          document.querySelector('div').style.opacity = next;
          await new Promise((resolve) => setTimeout(resolve, 300));
        }
      }, opacity);
    expect(await countBlanks(page, flash('0.99'))).toMatchObject({ blankFrames: 0, blankMs: 0 });
    expect((await countBlanks(page, flash('0'))).blankFrames).toBe(1);

    const stopTracing = await traceTasks(context);
    await page.evaluate(async () => {
      performance.mark('start');
      await new Promise((resolve) => setTimeout(resolve));
      for (const end = performance.now() + 20.5; performance.now() < end; );
    });
    expect(await stopTracing('start')).toBeGreaterThanOrEqual(20);
  }));

test('contestants take turns to go first, and figures are medians with their spread', () => {
  expect(interleaved(['a', 'b', 'c'], 3).join('')).toBe('abcbcacab');
  expect(withSpread([30, 100, 9, 20])).toBe('25 (9 to 100)');
});

test("a model's name stays text in the chart", () => {
  expect(drawChart([trial('revive', 500, true, '<script>')])).not.toContain('<script>');
});

test('a bad option is named', () => {
  expect(() => parseOptions(['--contestants', 'unity'])).toThrow('unknown contestant "unity"');
  expect(() => parseOptions(['--rounds', '1.5'])).toThrow('--rounds must be 1 to 100');
  expect(() => parseOptions(['--baseline', 'docs'])).toThrow('has no web/src');
});

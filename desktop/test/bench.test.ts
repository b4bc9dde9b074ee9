import { expect, test } from 'vitest';
import { interleaved } from '../bench/arena.ts';
import { drawChart } from '../bench/chart.ts';
import { parseOptions } from '../bench/options.ts';
import { withSpread } from '../bench/statistics.ts';
import { judge } from '../bench/targets.ts';

const trial = (contestant, recoveryMs, exact = true, scene = 'room') => ({
  scene,
  contestant,
  measured: { recoveryMs, exact, blankFrames: 0, firstFrameMs: 1000, longestScriptMs: 0, memoryBytes: null },
});
const speedVerdict = (...recovery) => judge({ machine: '', recovery })[0];

test('the time to beat is that of the fastest peer that brought its picture back', () => {
  const peers = [trial('handler', 3000), trial('playcanvas', 2000), trial('babylon', 100, false), trial('limit', 50)];
  expect(speedVerdict(trial('revive', 500), ...peers)).toMatchObject({ result: '4.00x', met: true });
  expect(speedVerdict(trial('revive', 800), ...peers)).toMatchObject({ result: '2.50x', met: false });
});

test('one wrong picture or failed trial misses the target, however fast the rest were', () => {
  const rest = [trial('revive', 100), trial('revive', 100), trial('handler', 3000)];
  expect(speedVerdict(...rest, trial('revive', 100, false)).met).toBe(false);
  expect(speedVerdict(...rest, { scene: 'room', contestant: 'revive', error: 'timed out' }).met).toBe(false);
});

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
});

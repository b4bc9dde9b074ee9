import type { ContestantName } from './contestants.ts';
import type { Results } from './results.ts';
import { fastestPeer, type Standing, standings } from './standings.ts';
import { median } from './statistics.ts';

export interface Verdict {
  what: string;
  target: string;
  result: string;
  met: boolean;
}

const BUNDLE_MAX_BYTES = 25_000;
const FRAME_MS = 16;

const sooner = (what: string, least: number, ratio: number, sound = true): Verdict => ({
  what,
  target: `${least}x or more`,
  result: sound ? `${ratio.toFixed(2)}x` : 'no exact picture',
  met: sound && ratio >= least,
});

const overhead = (what: string, mostPercent: number, ratio: number): Verdict => ({
  what,
  target: mostPercent > 0 ? `+${mostPercent}% at most` : 'less',
  result: `${ratio < 1 ? '' : '+'}${((ratio - 1) * 100).toFixed(1)}%`,
  met: ratio <= 1 + mostPercent / 100,
});

const atMost = (what: string, most: number, value: number, unit = ''): Verdict => ({
  what,
  target: `${most}${unit} at most`,
  result: `${Number(value.toFixed(2))}${unit}`,
  met: value <= most,
});

/** Each target that this run has the figures for. */
export function judge({ recovery = [], frames = [], hosted = [], bundles }: Results): Verdict[] {
  const scenes = standings(recovery);
  const verdicts = [...judgeRoom('room', scenes), ...judgeRoom('room+env', scenes)];
  for (const { objects, contestant, ratios } of frames.filter((cost) => cost.contestant !== 'handler')) {
    verdicts.push(overhead(`${objects} objects: frame time of ${contestant}`, 3, median(ratios)));
  }
  if (hosted.length > 0) {
    const ratio = median(hosted.map((trial) => trial.coldLoadMs)) / median(hosted.map((trial) => trial.reloadMs));
    const activity = Math.max(...hosted.map(({ atRest }) => atRest.frames + atRest.timers + atRest.bridgeCalls));
    verdicts.push(
      sooner(
        'render-kill: READY against a cold load',
        1,
        ratio,
        hosted.every(({ exact }) => exact),
      ),
    );
    verdicts.push(atMost('At rest: frames, timers and bridge calls', 0, activity));
  }
  if (bundles)
    verdicts.push(atMost('scenerevive/three, gzipped', BUNDLE_MAX_BYTES / 1000, bundles.three / 1000, ' KB'));
  return verdicts;
}

function judgeRoom(scene: string, scenes: Map<string, Standing[]>): Verdict[] {
  const find = (name: ContestantName, where = scene): Standing | undefined =>
    scenes.get(where)?.find((standing) => standing.name === name);
  const ratio = (figure: Parameters<Standing['median']>[0], over: Standing, under: Standing): number =>
    over.median(figure) / under.median(figure);
  const ownBytes = (standing: Standing): number =>
    standing.median('memoryBytes') - (find('limit')?.median('memoryBytes') ?? Number.NaN);
  const lit = scene.endsWith('+env');
  const [revive, tight, attach, plain] = [find('revive'), find('tight'), find('attach'), find('handler')];
  const peer = fastestPeer(scenes.get(scene) ?? []);
  const tenfold = find('revive', scene.replace('room', 'room10'));
  const verdicts = [
    revive &&
      peer &&
      sooner(
        `READY against the fastest peer (${peer.name})`,
        lit ? 6 : 3,
        ratio('recoveryMs', peer, revive),
        !revive.flaw,
      ),
    attach &&
      plain &&
      sooner('attach against the handler', lit ? 2 : 1, ratio('recoveryMs', plain, attach), !attach.flaw),
    revive && atMost('blank frames', 1, Math.max(0, ...revive.samples('blankFrames'))),
    revive && plain && overhead('first frame', 5, ratio('firstFrameMs', revive, plain)),
    revive &&
      atMost(
        'longest script while read-backs and the poster are made',
        FRAME_MS,
        revive.median('longestScriptMs'),
        ' ms',
      ),
    revive && plain && overhead('memory', 15, ratio('memoryBytes', revive, plain)),
    revive && plain && overhead('memory beyond that of an empty page', 15, ownBytes(revive) / ownBytes(plain)),
    tight && plain && overhead('memory under a tight budget', 0, ratio('memoryBytes', tight, plain)),
    revive && tenfold && atMost('recovery time at ten times the size', 10, ratio('recoveryMs', tenfold, revive), 'x'),
    revive && tenfold && atMost('memory at ten times the size', 10, ratio('memoryBytes', tenfold, revive), 'x'),
  ];
  return verdicts.flatMap((verdict) =>
    verdict && !verdict.result.includes('NaN') ? { ...verdict, what: `${scene}: ${verdict.what}` } : [],
  );
}

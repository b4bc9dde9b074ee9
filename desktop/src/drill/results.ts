// The drill's output folder.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { differencePicture } from '../pictures.ts';
import type { Audit } from './audit.ts';
import { BadInput, firstLine } from './bad-input.ts';
import type { PointerCheck } from './pointer-check.ts';
import type { PlayedRound, RoundResult } from './verdict.ts';

export interface SavedRound extends RoundResult {
  /** Names of PNG files in the output folder. */
  before: string;
  after: string | null;
  diff: string | null;
  outage: string[];
  /** Present if the page's `change()` gave a wrong picture. */
  change?: { expected: string; actual: string; diff: string };
  /** The round's first and last line in hilog.txt, counted from 1. */
  logLines: [first: number, last: number];
}

/** The content of drill.json. */
export interface Results {
  input: string;
  taskId: string;
  seed: number;
  watch: boolean;
  held: boolean;
  rounds: SavedRound[];
  afterwards?: PointerCheck;
  log: Pick<Audit, 'verdict' | 'findings'>;
}

const OWN_FILES =
  /^(round-\d+-(before|after|diff|outage-\d+|change-(expected|actual|diff))\.png|drill\.json|hilog\.txt|report\.html)$/;
const KEPT_OUTAGE_SHOTS = 4;

/** Makes the folder, and clears it of an earlier drill's files, and of nothing else. */
export function prepareFolder(out: string): void {
  try {
    mkdirSync(out, { recursive: true });
    for (const name of readdirSync(out)) if (OWN_FILES.test(name)) rmSync(join(out, name));
    writeFileSync(join(out, 'hilog.txt'), '');
  } catch (error) {
    throw new BadInput(`--out ${out} cannot be written: ${firstLine(error)}`);
  }
}

export function linesLogged(out: string): number {
  return readFileSync(join(out, 'hilog.txt'), 'latin1').split('\n').length - 1;
}

export function saveRound(
  out: string,
  number: number,
  fromLine: number,
  { pictures, ...result }: PlayedRound,
): SavedRound {
  const save = (what: string, png: Buffer): string => {
    const name = `round-${number}-${what}.png`;
    writeFileSync(join(out, name), png);
    return name;
  };
  const { before, after, outage, change } = pictures;
  const wrong = outage.filter((shot) => !shot.showsPicture);
  return {
    ...result,
    logLines: [fromLine, linesLogged(out)],
    before: save('before', before),
    after: after ? save('after', after) : null,
    diff: after ? save('diff', differencePicture(before, after)) : null,
    change: change && {
      expected: save('change-expected', change.expected),
      actual: save('change-actual', change.actual),
      diff: save('change-diff', differencePicture(change.expected, change.actual)),
    },
    outage: (wrong.length > 0 ? wrong : outage)
      .slice(0, KEPT_OUTAGE_SHOTS)
      .map(({ png }, at) => save(`outage-${at + 1}`, png)),
  };
}

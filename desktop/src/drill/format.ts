// A round in words, for the terminal and the report alike.
import type { CameraPose } from '../../../web/src/adapters/three/types.ts';
import type { RoundResult } from './verdict.ts';

export function percent(share: number): string {
  return `${(share * 100).toFixed(3)}%`;
}

/** A page's text, made safe to print on one line of a terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

function describeCamera(camera: unknown): string | undefined {
  const { position, target } = (camera ?? {}) as Partial<CameraPose>;
  if (!Array.isArray(position)) return undefined;
  if (!target) return `at ${position.map((value) => value.toFixed(2)).join(', ')}`;
  const [x, y, z] = position.map((value, axis) => value - target[axis]);
  const distance = Math.hypot(x, y, z);
  const degrees = (radians: number): string => `${((radians * 180) / Math.PI).toFixed(0)}°`;
  return `yaw ${degrees(Math.atan2(x, z))}, pitch ${degrees(-Math.asin(y / distance))}, distance ${+distance.toPrecision(3)}`;
}

/** The figures of a round, each with its label. Those that the round does not have are left out. */
export function facts(round: RoundResult): [label: string, value: string][] {
  const { epochs, resources: counts } = round;
  const all: Record<string, string | number | null | undefined> = {
    epoch: `${epochs.from} → ${epochs.to}`,
    restoreMs: round.restoreMs,
    changed: round.difference === null ? null : percent(round.difference),
    live: round.live,
    leakDelta: round.leakDelta,
    lateDrops: round.lateDrops,
    selected: round.selected,
    quality: round.quality === 'full' ? null : round.quality,
    camera: describeCamera(round.camera),
    'objects/materials/textures/targets':
      counts && `${counts.objects}/${counts.materials}/${counts.textures}/${counts.targets}`,
  };
  return Object.entries(all).flatMap(([label, value]) =>
    value === null || value === undefined ? [] : [[label, String(value)]],
  );
}

export function describeRound(round: RoundResult): string[] {
  const figures = facts(round).map(([label, value]) => `${label}=${value}`);
  return [
    ...round.problems.map((problem) => `PROBLEM ${problem}`),
    round.states.join(' > '),
    figures.slice(0, 7).join('  '),
    figures.slice(7).join('  '),
    ...round.checks.map(({ name, ok, detail }) => `${ok ? 'ok    ' : 'FAILED'} ${name}: ${detail}`),
    ...round.notes.map((note) => `note   ${note}`),
  ]
    .filter(Boolean)
    .map(printable);
}

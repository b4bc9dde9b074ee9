export interface Contestant {
  label: string;
  /** A module in `pages/`. */
  page: string;
  /**
   * Peers set the time to beat. A baseline runs another checkout's runtime. A raw adapter draws a scene of its own,
   * so it is compared with nothing.
   */
  role: 'ours' | 'baseline' | 'peer' | 'limit' | 'raw';
  webgpu?: boolean;
}

export const CONTESTANTS = {
  revive: { label: 'revive', page: 'revive', role: 'ours' },
  attach: { label: 'attach', page: 'attach', role: 'ours' },
  watch: { label: 'watch', page: 'watch', role: 'ours' },
  'revive-baseline': { label: 'revive, baseline', page: 'revive', role: 'baseline' },
  'attach-baseline': { label: 'attach, baseline', page: 'attach', role: 'baseline' },
  'watch-baseline': { label: 'watch, baseline', page: 'watch', role: 'baseline' },
  webgl2: { label: 'raw WebGL 2 example', page: 'webgl2', role: 'raw' },
  webgpu: { label: 'raw WebGPU example', page: 'webgpu', role: 'raw', webgpu: true },
  fresh: { label: 'three.js, fresh canvas', page: 'fresh', role: 'peer' },
  handler: { label: 'three.js, same canvas', page: 'handler', role: 'peer' },
  playcanvas: { label: 'PlayCanvas', page: 'playcanvas', role: 'peer' },
  babylon: { label: 'Babylon.js', page: 'babylon', role: 'peer' },
  reparse: { label: 'three.js, parse again', page: 'reparse', role: 'peer' },
  limit: { label: 'an empty fresh canvas', page: 'limit', role: 'limit' },
} satisfies Record<string, Contestant>;

export type ContestantName = keyof typeof CONTESTANTS;

/** The same three.js app without SceneRevive, against which each cost is taken. */
export const PLAIN = 'fresh';

export function contestant(name: ContestantName): Contestant {
  return CONTESTANTS[name];
}

/** The plain page, and those of `names` that the suites of cost can drive frame by frame. */
export function costContestants(names: ContestantName[]): ContestantName[] {
  return [PLAIN, ...names.filter((name) => ['revive', 'attach'].includes(contestant(name).page))];
}

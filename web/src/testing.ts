// Fault injection and the leak audit. Import this first, or inject it at document start: it counts only what it sees made.

import type { Testing } from './testing/api.ts';
import { Tester } from './testing/tester.ts';
import { INSPECTOR } from './view/inspection.ts';

export * from './testing/api.ts';

function install(): Testing {
  const tester = new Tester();
  Object.assign(globalThis, { [INSPECTOR]: tester, sceneReviveTesting: tester });
  return tester;
}

/** One a page: a copy that the drill injected earlier is used as it is. */
export const testing: Testing = globalThis.sceneReviveTesting ?? install();

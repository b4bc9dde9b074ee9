import { INSPECTOR } from '../view/inspection.ts';
import type { Testing } from './api.ts';
import { Tester } from './tester.ts';

/** One a page: a copy that a drill injected earlier is used as it is. */
export function installTesting(): Testing {
  if (globalThis.sceneReviveTesting) return globalThis.sceneReviveTesting;
  const tester = new Tester();
  Object.assign(globalThis, { [INSPECTOR]: tester, sceneReviveTesting: tester });
  return tester;
}

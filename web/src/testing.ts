// Fault injection and the leak audit. Import this first, or inject it at document start: it counts only what it sees made.

import type { Testing } from './testing/api.ts';
import { installTesting } from './testing/install.ts';

export * from './testing/api.ts';

export const testing: Testing = installTesting();

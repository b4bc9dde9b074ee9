// The plain page. Nothing fails in this suite, so it needs no handler.
import { startOwnLoop } from './app.ts';

await startOwnLoop();

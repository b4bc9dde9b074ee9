import pixelmatch from 'pixelmatch';
import { PAGE_FAULTS, type PageFault, testing } from 'scenerevive/testing';

const DEFAULT_FAULTS = 'lose-in-parse,lose-in-upload,lose-in-select';
const ROUNDS_MAX = 1000;
/** The share of pixels that may differ. */
const SAME_PICTURE = 0.001;

/** A pointer may still let go, so that a drag which began before the drill ends. */
const BLOCKED_INPUT = ['pointerdown', 'pointermove', 'wheel'];

let running = false;
let stopping = false;

/** The app copies these lines from the console to its trail and to HiLog. */
function tell(event: string, text: string): void {
  console.info(`SceneRevive ${event} ${text}`);
}

/** The fault button. Like `drill`, it returns at once, since `runJavaScript` cannot await. */
export function fault(name: PageFault = 'lose'): void {
  if (running) tell('DRILL_REFUSED', 'a drill is running');
  else testing.inject(name).catch((error: Error) => tell('DRILL_REFUSED', error.message));
}

export function drill(rounds = 30, faultList = '', seed = 0): void {
  const faults = (faultList || DEFAULT_FAULTS).split(',') as PageFault[];
  const refusal = refusalOf(rounds, faults, seed);
  if (refusal) tell('DRILL_REFUSED', refusal);
  else void play(rounds, faults, seed);
}

/** Ends the drill after its present round. */
export function stop(): void {
  stopping = true;
}

function refusalOf(rounds: number, faults: PageFault[], seed: number): string | null {
  const unknown = faults.find((name) => !PAGE_FAULTS.includes(name));
  if (unknown !== undefined) return `unknown fault "${unknown}"; use ${PAGE_FAULTS.join(', ')}`;
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > ROUNDS_MAX) return `rounds must be 1 to ${ROUNDS_MAX}`;
  if (!Number.isInteger(seed)) return 'the seed must be a whole number';
  return running ? 'a drill is running' : null;
}

async function play(rounds: number, faults: PageFault[], seed: number): Promise<void> {
  running = true;
  stopping = false;
  testing.pause(true);
  const allowInput = blockInput();
  let [round, failed] = [0, 0];
  while (round < rounds && !stopping) {
    round++;
    const name = faults[(round - 1) % faults.length];
    const problems = await playRound(name, round > 1 ? seed + round : null).catch((error: Error) => [error.message]);
    const verdict = problems.length === 0 ? 'ok=true' : `ok=false ${problems.join('; ')}`;
    if (problems.length > 0) failed++;
    tell('DRILL', `round=${round}/${rounds} fault=${name} ${verdict}`);
  }
  allowInput();
  testing.pause(false);
  running = false;
  tell('DRILL_END', `rounds=${round} failed=${failed}`);
}

/** A drag or a tap in a round would change the picture that it compares. Returns the undo. */
function blockInput(): () => void {
  const blocking = new AbortController();
  for (const type of BLOCKED_INPUT) {
    addEventListener(type, (event) => event.stopPropagation(), { capture: true, signal: blocking.signal });
  }
  return () => blocking.abort();
}

/** Returns what went wrong. */
async function playRound(name: PageFault, seed: number | null): Promise<string[]> {
  await testing.settle();
  if (seed !== null) testing.vary(seed);
  const first = await livePicture();
  await testing.settle();
  testing.begin();
  await testing.inject(name);
  const { checks, leaks, before, after } = await testing.finish();
  const second = await livePicture();

  const problems = [...checks.filter(({ ok }) => !ok).map((check) => `${check.name}: ${check.detail}`), ...leaks];
  if (after.selected !== before.selected) problems.push(`the selection became ${after.selected}`);
  const colours = new Uint32Array(first.data.buffer);
  if (colours.every((colour) => colour === colours[0])) problems.push('the picture was blank before the fault');
  const changed = pixelmatch(first.data, second.data, undefined, first.width, first.height, {
    threshold: 0.05,
    includeAA: true,
  });
  if (changed > colours.length * SAME_PICTURE) problems.push(`${changed} pixels changed`);
  return problems;
}

/** Has the view draw, and copies its canvas in the same frame: after that the browser may clear it. */
async function livePicture(): Promise<ImageData> {
  const view = testing.view();
  if (!view) throw new Error('the page has no view');
  view.invalidate();
  await new Promise(requestAnimationFrame);
  const { width, height } = view.canvas;
  const copy = new OffscreenCanvas(width, height).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  copy.drawImage(view.canvas, 0, 0);
  return copy.getImageData(0, 0, width, height);
}

// A picture that has come back must also follow what happens next. A poster or a dead canvas does not.
import { difference, isSame } from '../pictures.ts';
import { percent } from './format.ts';
import { drag, ONE_WAY } from './gesture.ts';
import type { PageState } from './page-state.ts';
import type { Testbed } from './testbed.ts';

type Stimulus = 'camera' | 'clock' | 'drag';

export interface Liveness {
  /** What the page was tested with. Null if nothing changes its picture, and it draws only on demand. */
  live: Stimulus | 'change' | 'draw-calls' | null;
  problem?: string;
}

const EVENTS: Record<Stimulus, string> = {
  camera: 'the camera moved',
  clock: 'time passed',
  drag: 'it was dragged',
};
/** No round number, so that it is no animation's period. */
const CLOCK_STEP_MS = 370;
const DRAW_WAIT_MS = { before: 300, after: 5000 };

export class LivenessCheck {
  /** Whether the picture follows the stimulus when nothing is wrong. Undefined until that has been seen. */
  private responds?: boolean;
  private drawsAlways = false;
  private moves = 0;

  constructor(
    private readonly testbed: Testbed,
    private readonly page: PageState,
    private readonly seed: number,
  ) {}

  private get stimulus(): Stimulus {
    const { mode, holdClock } = this.testbed;
    if (mode === 'runtime') return 'camera';
    return holdClock ? 'clock' : 'drag';
  }

  async beforeFault(): Promise<void> {
    if (!this.responds) this.drawsAlways = await this.testbed.probe('drawsWithin', DRAW_WAIT_MS.before);
  }

  /** The next round starts from the picture that this leaves. */
  async afterRecovery(): Promise<Liveness> {
    const { page, stimulus } = this;
    if (page.baseline?.changed && !page.modified) return this.compareChange(page.baseline.changed);
    // The first move may happen to show the same picture.
    if (this.responds !== false && ((await this.stimulate()) || (this.responds && (await this.stimulate())))) {
      this.responds = true;
      return { live: stimulus };
    }
    const stopped = this.drawsAlways && !(await this.testbed.probe('drawsWithin', DRAW_WAIT_MS.after));
    if (this.responds === undefined) this.responds = await this.respondsWithoutFault();
    if (this.responds) {
      return { live: stimulus, problem: `the picture is not live: it stayed the same when ${EVENTS[stimulus]}` };
    }
    if (stopped) return { live: 'draw-calls', problem: 'the picture is not live: the page has stopped drawing' };
    return { live: this.drawsAlways ? 'draw-calls' : null };
  }

  /** Changes the page, and says whether the picture followed. */
  async stimulate(): Promise<boolean> {
    const { testbed, page, stimulus } = this;
    const move = ++this.moves;
    if (stimulus === 'camera') await testbed.probe('vary', this.seed * 100_003 + move);
    else if (stimulus === 'clock') await testbed.probe('advance', CLOCK_STEP_MS);
    else await drag(testbed, move % 2 ? ONE_WAY : ONE_WAY.map((offset) => -offset));
    const followed = await page.update();
    page.modified ||= followed && stimulus !== 'camera';
    return followed;
  }

  private async respondsWithoutFault(): Promise<boolean> {
    if (this.stimulus === 'camera' && this.page.current.view?.camera === undefined) return false;
    await this.page.visitAgain();
    return this.stimulate();
  }

  private async compareChange(expected: Buffer): Promise<Liveness> {
    const { page } = this;
    page.modified = true;
    await this.testbed.probe('change');
    const followed = await page.update(expected);
    if (isSame(expected, page.current.picture)) return { live: 'change' };
    const share = percent(difference(expected, page.current.picture));
    const problem = followed
      ? `after change(), ${share} of the pixels differ from the page without SceneRevive`
      : 'the picture is not live: it stayed the same after change()';
    return { live: 'change', problem };
  }
}

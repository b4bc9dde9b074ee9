// The open page between faults: what it shows, and how to bring it to a known state again.
import { setTimeout as sleep } from 'node:timers/promises';
import { difference, isSame } from '../pictures.ts';
import { type Baseline, firstVisit, isRepeatable, regressions } from './baseline.ts';
import type { PageStatus } from './page/probe.ts';
import { visit } from './page-load.ts';
import { stillPicture } from './still-picture.ts';
import type { Testbed } from './testbed.ts';

export interface Snapshot {
  picture: Buffer;
  view: PageStatus['view'];
}

const WATCH_FOR_MOTION = { mostMs: 20_000, everyMs: 200 };

export class PageState {
  /** The page as this visit first showed it, and as it is now. */
  opening!: Snapshot;
  current!: Snapshot;
  baseline?: Baseline;
  /** What was wrong before any fault. */
  regressions: string[] = [];
  /** Two visits have shown the same picture, or have not been seen to differ. */
  repeatable = true;
  /** The share of pixels that the least step of the held clock changes. */
  frameDifference = 0;
  /** The page's own images over its view, and the uploads of its load. */
  images = 0;
  uploads = 0;
  /** The drill has changed the page in a way that no checkpoint holds. */
  modified = false;
  private openedAt = 0;

  constructor(private readonly testbed: Testbed) {}

  /** Throws `BadInput` if the page is at fault. */
  async visitFirst(): Promise<void> {
    const { testbed } = this;
    const { picture, baseline } = await firstVisit(testbed);
    await this.opened(picture ?? (await visit(testbed, baseline?.picture)));
    if (!baseline) return;
    const problems = await regressions(testbed, baseline, this.opening.picture);
    if (problems && !isSame(baseline.picture, this.opening.picture)) {
      this.repeatable = await isRepeatable(testbed, baseline);
      await this.opened(await visit(testbed, this.opening.picture));
    }
    if (!problems || !this.repeatable) return;
    this.baseline = baseline;
    this.regressions = problems;
  }

  async visitAgain(): Promise<void> {
    const { picture } = this.opening;
    await this.opened(await visit(this.testbed, this.repeatable ? picture : undefined));
    this.repeatable &&= isSame(picture, this.opening.picture);
  }

  async snapshot(picture: Buffer): Promise<Snapshot> {
    return { picture, view: (await this.testbed.probe('status')).view };
  }

  /** Takes what the page shows after a change as its current state, and says whether the picture followed. */
  async update(expected?: Buffer): Promise<boolean> {
    const { picture } = this.current;
    this.current = await this.snapshot(await stillPicture(this.testbed, 'change', expected));
    return !picture.equals(this.current.picture);
  }

  /** Whether a visit with no fault changes its picture by the age that this one has reached. */
  async movesByItself(): Promise<boolean> {
    const ageMs = Math.min(performance.now() - this.openedAt, WATCH_FOR_MOTION.mostMs);
    await this.visitAgain();
    while (performance.now() - this.openedAt < ageMs) {
      await sleep(WATCH_FOR_MOTION.everyMs);
      if (!isSame(this.opening.picture, await this.testbed.screenshot())) return true;
    }
    return false;
  }

  /** For a page that turned out to be animated after all. */
  async holdClock(): Promise<void> {
    this.testbed.holdClock = true;
    this.baseline = undefined;
    await this.opened(await visit(this.testbed));
  }

  private async opened(picture: Buffer): Promise<void> {
    const { testbed } = this;
    this.openedAt = performance.now();
    this.opening = this.current = await this.snapshot(picture);
    this.modified = false;
    this.images = await testbed.probe('coveringImages');
    this.uploads = (await testbed.probe('status')).uploads;
    if (!testbed.holdClock || testbed.page.kind !== 'folder') return;
    await testbed.probe('advance', 0);
    await this.update();
    this.frameDifference = difference(picture, this.current.picture);
  }
}

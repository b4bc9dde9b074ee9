import { setTimeout as sleep } from 'node:timers/promises';
import { difference, drawnShare, isBlank } from '../pictures.ts';
import type { Testbed } from './testbed.ts';

export interface OutageShot {
  png: Buffer;
  /** ArkTS was drawing over the page. */
  covered: boolean;
  showsPicture: boolean;
}

/** A poster is a JPEG, perhaps a smaller one, under a caption. It is like the picture, never equal to it. */
const POSTER_THRESHOLD = 0.15;
const CAPTION_SHARE = 0.1;
const PAUSE_MS = { first: 20, longest: 15_000 };

/** Takes screenshots from now until `stop`, and judges whether each still shows the picture. */
export class OutageWatch {
  private readonly shots: OutageShot[] = [];
  private readonly stopped = new AbortController();
  private readonly running: Promise<void>;

  constructor(
    private readonly testbed: Testbed,
    /** Without it, any picture will do. */
    private readonly picture: Buffer | undefined,
    private readonly fillsScreen: boolean,
  ) {
    this.running = this.run();
  }

  async stop(): Promise<OutageShot[]> {
    this.stopped.abort();
    await this.running;
    return this.shots;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopped;
    for (let pause = PAUSE_MS.first; !signal.aborted; pause = Math.min(pause * 2, PAUSE_MS.longest)) {
      const shot = await this.shoot().catch(() => undefined);
      if (shot) this.shots.push(shot);
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
  }

  private async shoot(): Promise<OutageShot> {
    const { png, covered } = await this.testbed.app.call('screen');
    if (this.fillsScreen) return { png, covered, showsPicture: this.resembles(png, covered) };
    // A dead page cannot say where its view is.
    if (covered) return { png, covered, showsPicture: !isBlank(png) };
    const view = await this.testbed.screenshot();
    return { png: view, covered, showsPicture: this.resembles(view, false) };
  }

  private resembles(png: Buffer, captioned: boolean): boolean {
    if (!this.picture) return !isBlank(png);
    const allowed = drawnShare(this.picture) / 2 + (captioned ? CAPTION_SHARE : 0);
    return !isBlank(png) && difference(this.picture, png, POSTER_THRESHOLD) <= allowed;
  }
}

// Plays rounds on a testbed: it prepares the page, has the round cause its fault, and collects the verdict.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { STATES } from '../../../web/src/generated/wire.ts';
import { difference, isSame, SAME_PICTURE } from '../pictures.ts';
import { until } from '../wait.ts';
import { firstLine } from './bad-input.ts';
import { CRASHES, type Fault, MAY_END_THE_DOCUMENT } from './faults.ts';
import { drag, OUT_AND_BACK } from './gesture.ts';
import { LivenessCheck } from './liveness.ts';
import { PageState, type Snapshot } from './page-state.ts';
import { Round } from './round.ts';
import { MovingPicture, stillPicture } from './still-picture.ts';
import type { Testbed } from './testbed.ts';
import { type PlayedRound, problemsOf } from './verdict.ts';

export interface DrillSettings {
  seed: number;
  /** A page may come back by a reload from a fault that a document can survive. */
  allowReload?: boolean;
}

const POSTER_FADE_MS = 5000;
/** A view gives up after 64 real losses that each follow its READY within two seconds. No phone crashes at that rate. */
const CRASH_PAUSE = { every: 32, ms: 2100 };

export class Drill {
  private readonly page: PageState;
  private readonly liveness: LivenessCheck;
  private rounds = 0;
  private crashes = 0;
  /** After a round that broke off, the app is in no known state. */
  private broken = false;
  private checkedForMotion = false;

  constructor(
    private readonly testbed: Testbed,
    private readonly settings: DrillSettings,
  ) {
    this.page = new PageState(testbed);
    this.liveness = new LivenessCheck(testbed, this.page, settings.seed);
  }

  /** Starts the app and opens the page. Throws `BadInput` if the page is at fault. */
  async start(firstFault?: Fault): Promise<void> {
    this.testbed.crashBlocking = firstFault === 'blocked';
    await this.testbed.startApp();
    await this.page.visitFirst();
  }

  async play(fault: Fault): Promise<PlayedRound> {
    const { testbed, page } = this;
    const { result, pictureChanged } = await this.attempt(fault);
    if (!pictureChanged || testbed.holdClock || this.checkedForMotion) return result;
    // A page may rest for a while and then move, as a model does that starts to turn when nobody touches it.
    this.checkedForMotion = true;
    if (!(await page.movesByItself().catch((error) => error instanceof MovingPicture))) return result;
    await page.holdClock();
    return (await this.attempt(fault)).result;
  }

  private async attempt(fault: Fault): Promise<{ result: PlayedRound; pictureChanged: boolean }> {
    const { testbed, page } = this;
    const notes: string[] = [];
    await this.prepare(fault);
    const gestureIsNeutral = fault !== 'crash-in-gesture' || (await this.tryGesture());
    await this.liveness.beforeFault();
    const { view: start } = await testbed.poll();
    testbed.trail.length = 0;
    testbed.errors.length = 0;

    const round = new Round(testbed, fault, { ...page, moment: this.seededShare() });
    let after: Snapshot | undefined;
    let moving = false;
    try {
      await round.play();
      after = await this.snapshotAfter(round);
      await round.collectEvidence();
    } catch (error) {
      round.problems.push(firstLine(error));
      moving = error instanceof MovingPicture;
      this.broken = true;
    }
    const { view } = await testbed.poll().catch(() => ({ view: null }));
    const { expected, evidence } = round;
    const picture = after?.picture ?? (await this.lastScreenshot(view?.cover === 'none'));
    const result: PlayedRound = {
      fault,
      held: false,
      problems: [...page.regressions, ...round.problems],
      notes,
      state: view?.state ?? 'RELEASED',
      states: testbed.trail
        .filter(({ name, taskId }) => taskId === testbed.taskId && STATES.some((state) => state === name))
        .map(({ name }) => name),
      epochs: { from: start?.contextEpoch ?? 0, to: view?.contextEpoch ?? 0 },
      commits: round.commits(),
      restoreMs: evidence ? round.restoreMs(view) : null,
      lateDrops: round.lines('DROP_STALE').length,
      leakDelta: evidence?.leakDelta ?? null,
      selected: after?.view?.selected ?? null,
      camera: after?.view?.camera ?? null,
      quality: view?.quality,
      resources: view?.resources,
      difference: after ? difference(expected.picture, after.picture) : null,
      live: null,
      checks: evidence?.checks ?? [],
      pictures: { before: expected.picture, after: picture, outage: round.outage },
    };

    // A page that draws only when time passes has had to move on by a frame for each loss.
    let tolerance = SAME_PICTURE + 2 * page.frameDifference;
    if (page.frameDifference > 0) notes.push('the page moves on by a frame to draw again, which is allowed for');
    if (!gestureIsNeutral) notes.push('a drag out and back changes this page, so the pictures were not compared');
    const comparable = page.repeatable || !round.reloaded;
    if (!comparable) notes.push('no two loads of this page show the same picture, so the pictures were not compared');
    if (!gestureIsNeutral || !comparable) tolerance = 1;
    if (after && evidence) {
      const mayReload = this.settings.allowReload || MAY_END_THE_DOCUMENT.includes(fault);
      const reloadCause = round.reloaded && !mayReload ? (round.deathCause() ?? 'by the page itself') : undefined;
      const comparison = { expected, after, tolerance, reloadCause, quality: start?.quality };
      result.problems.push(...problemsOf(result, { ...comparison, hasPoster: testbed.mode !== 'own' }));
      for (const { name, ok, detail } of result.checks) {
        await testbed.app.call('note', name, `${ok ? 'ok' : 'failed'}: ${detail}`);
      }
      page.current = after;
      await this.checkLiveness(result);
    }
    result.held = result.problems.length === 0;
    return { result, pictureChanged: moving || (result.difference ?? 0) > tolerance };
  }

  private async prepare(fault: Fault): Promise<void> {
    const { testbed, page } = this;
    // Chromium's block is a matter of its flags and of its past, so `blocked` has a browser to itself.
    const needsBrowser = this.rounds++ > 0 && (fault === 'blocked' || testbed.crashBlocking);
    if (this.broken || needsBrowser) {
      await testbed.app.stop();
      testbed.crashBlocking = fault === 'blocked';
      await testbed.startApp();
      await page.visitAgain();
      if (testbed.mode === 'runtime') await this.liveness.stimulate();
      this.broken = false;
    } else if (page.modified && (page.baseline?.changed || MAY_END_THE_DOCUMENT.includes(fault))) {
      await page.visitAgain();
    }
    if (CRASHES.includes(fault) && ++this.crashes % CRASH_PAUSE.every === 0) await sleep(CRASH_PAUSE.ms);
  }

  /** Whether the gesture, with no fault, leaves the picture as it was. The first try may also select something. */
  private async tryGesture(): Promise<boolean> {
    const { testbed, page } = this;
    for (let tries = 0; tries < 2; tries++) {
      const { picture } = page.current;
      await drag(testbed, OUT_AND_BACK);
      await page.update();
      if (isSame(picture, page.current.picture)) return true;
      page.modified = testbed.mode !== 'runtime';
    }
    return false;
  }

  /** A number in [0, 1) that the seed and the round decide. */
  private seededShare(): number {
    return createHash('sha1').update(`${this.settings.seed}/${this.rounds}`).digest().readUInt32BE() / 2 ** 32;
  }

  private async snapshotAfter(round: Round): Promise<Snapshot> {
    const { testbed, page } = this;
    // A new document, or a build that the drill asked for, has not had the module's `act`. No other gets it twice.
    const isNew = round.fault === 'lose-in-parse' || round.reloaded;
    const acted = isNew && (await testbed.probe('actOnScene', true));
    const isUncovered = async (): Promise<boolean> => (await testbed.probe('coveringImages')) <= page.images;
    await until('the poster to go', isUncovered, POSTER_FADE_MS).catch(() =>
      round.problems.push('the poster still covers the view'),
    );
    const loads = acted || (isNew && testbed.page.kind === 'folder');
    return page.snapshot(await stillPicture(testbed, loads ? 'load' : 'change', round.expected.picture));
  }

  /** What the user is left with after a round that broke off. */
  private async lastScreenshot(uncovered: boolean): Promise<Buffer | undefined> {
    const view = uncovered ? await this.testbed.screenshot().catch(() => undefined) : undefined;
    return view ?? (await this.testbed.app.call('screen').catch(() => undefined))?.png;
  }

  private async checkLiveness(result: PlayedRound): Promise<void> {
    const { testbed, page } = this;
    await testbed.poll();
    const errors = testbed.errors.splice(0);
    try {
      const { live, problem } = await this.liveness.afterRecovery();
      result.live = live;
      if (problem) result.problems.push(problem);
      if (problem && live === 'change' && page.baseline?.changed) {
        result.pictures.change = { expected: page.baseline.changed, actual: page.current.picture };
      }
      if (live === null)
        result.notes.push('nothing that the drill can do changes this picture, so liveness is not shown');
      await testbed.poll();
    } catch (error) {
      result.problems.push(firstLine(error));
      this.broken = true;
    }
    const error = [...errors, ...testbed.errors].find((text) => !page.baseline?.errors.includes(text));
    if (error) result.problems.push(`the page threw ${error}`);
  }
}

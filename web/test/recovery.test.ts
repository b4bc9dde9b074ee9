// The state machine alone, with a scripted driver and a clock that the test advances.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { STATES } from '../src/generated/wire.ts';
import type { Change } from '../src/recovery/change.ts';
import type { Epoch } from '../src/recovery/epoch.ts';
import { BLOCKED_LIMIT_MS, Recovery } from '../src/recovery/recovery.ts';
import { RecoveryError } from '../src/recovery/recovery-error.ts';

const flush = () => new Promise((resolve) => setImmediate(resolve));

class World {
  changes: Change[] = [];
  faults: string[] = [];
  timers = new Set<{ leftMs: number; evenHidden: boolean; done(): void }>();
  pending: { epoch: Epoch; settle(error?: unknown): void }[] = [];
  late = 0;
  now = 0;
  hidden = false;
  refusing = false;
  refusal = 'refused';
  quality = 'full';
  asked = 0;
  context: { dead: boolean } | undefined;
  drawnIn: number | undefined;
  onNextChange: (() => void) | undefined;
  recovery = new Recovery(
    {
      open: () => {
        this.asked++;
        if (this.hidden) this.faults.push('took a context while hidden');
        if (this.context) this.faults.push('held two contexts');
        if (this.refusing) throw new RecoveryError('no-context', this.refusal);
        this.context = { dead: false };
      },
      upload: (epoch) => {
        if (!['LOADING', 'RESTORING'].includes(this.state)) this.faults.push(`uploaded in ${this.state}`);
        return this.work(epoch);
      },
      hasReplay: () => true,
      replay: (epoch) => this.work(epoch),
      present: async (epoch) => {
        await this.work(epoch);
        if (this.context?.dead) throw new Error('dead');
        this.drawnIn = epoch.id;
        return {};
      },
      contextIsDead: () => this.context?.dead ?? false,
      quiesce: () => {
        this.context = undefined;
      },
      prepareRestart: ({ quality }) => {
        this.quality = quality ?? this.quality;
      },
      canReduceQuality: () => this.quality === 'full',
    },
    {
      now: () => this.now,
      lossSuggestsOverload: () => !this.hidden,
      delay: (ms) => this.delay(ms),
      painted: this.delay(16, true),
      requestContext: () => (this.hidden ? 'hidden' : undefined),
      onChange: (change) => {
        if (change.callbackEpoch === undefined && change.state === 'READY' && this.drawnIn !== change.epoch) {
          this.faults.push('READY with no frame');
        }
        this.changes.push(change);
        const listener = this.onNextChange;
        this.onNextChange = undefined;
        listener?.();
      },
    },
    17,
  );

  get state() {
    return this.recovery.status.state;
  }

  delay(leftMs: number, evenHidden = false) {
    return (done: () => void) => {
      const timer = { leftMs, evenHidden, done };
      this.timers.add(timer);
      return () => void this.timers.delete(timer);
    };
  }

  work(epoch: Epoch) {
    return epoch.fence(
      new Promise<void>((resolve, reject) => {
        this.pending.push({ epoch, settle: (error) => (error ? reject(error) : resolve()) });
      }),
    );
  }

  finish(index: number, error?: unknown) {
    const [work] = this.pending.splice(index % (this.pending.length || 1), 1);
    if (work?.epoch.ended && this.state !== 'RELEASED') this.late++;
    work?.settle(error);
  }

  async pass(ms: number) {
    this.now += ms;
    for (const timer of [...this.timers].filter(({ evenHidden }) => evenHidden || !this.hidden)) {
      timer.leftMs -= ms;
      if (timer.leftMs <= 0) timer.done();
    }
    await flush();
  }

  show(visible: boolean) {
    this.hidden = !visible;
    this.recovery.wake();
  }

  async runWithoutFaults() {
    do {
      this.finish(0);
      await flush();
      await this.pass(1000);
    } while (this.pending.length + this.timers.size > 0);
  }

  static async ready() {
    const world = new World();
    world.recovery.start();
    await world.runWithoutFaults();
    return world;
  }
}

const EVENTS: Record<string, (world: World, n: number) => unknown> = {
  finish: (world, n) => world.finish(n),
  finishNewest: (world) => world.finish(world.pending.length - 1),
  time: (world, n) => world.pass(n * 40),
  throw: (world, n) => world.finish(n, new Error('app')),
  missingContent: (world, n) => world.finish(n, new RecoveryError('ledger-doubt', 'texture', {})),
  lose: (world) => world.recovery.contextLost('context-lost'),
  dieSilently: (world) => world.context && Object.assign(world.context, { dead: true }),
  yieldContext: (world) => world.recovery.yieldContext(),
  retry: (world) => world.recovery.retry(),
  restart: (world) => world.recovery.restart('retry', {}),
  visibility: (world, n) => world.show(n % 3 > 0),
  refusal: (world, n) => Object.assign(world, { refusing: n % 3 === 0 }),
  listenerRestarts: (world) => Object.assign(world, { onNextChange: () => world.recovery.restart('retry') }),
  listenerReleases: (world, n) => n < 5 && Object.assign(world, { onNextChange: () => world.recovery.release() }),
};
const NAMES = [...Object.keys(EVENTS), ...Array(5).fill(['finishNewest', 'time']).flat()];

test('under any schedule a view only moves on, commits once an epoch, counts each late callback, and settles', async () => {
  const schedules = fc.array(fc.tuple(fc.constantFrom(...NAMES), fc.nat(50)), { maxLength: 80, size: 'max' });
  let commits = 0;
  const property = fc.asyncProperty(schedules, async (schedule) => {
    const world = new World();
    world.recovery.start();
    for (const [name, n] of schedule) {
      await flush();
      await EVENTS[name](world, n);
    }
    await flush();
    Object.assign(world, { refusing: false, onNextChange: undefined });
    world.show(true);
    await world.runWithoutFaults();
    world.recovery.retry();
    await world.runWithoutFaults();

    expect(['READY', 'RELEASED']).toContain(world.state);
    expect(world.faults).toEqual([]);
    const order = world.changes.map(({ epoch, state }) => epoch * 100 + STATES.indexOf(state));
    expect(order).toEqual([...order].sort((a, b) => a - b));
    const moves = world.changes.filter((change) => change.callbackEpoch === undefined);
    const committed = moves.filter(({ state }) => state === 'READY').map(({ epoch }) => epoch);
    expect(committed).toEqual([...new Set(committed)]);
    expect(world.changes.length - moves.length).toBe(world.late);
    expect(world.changes.slice(0, -1).filter(({ state }) => state === 'RELEASED')).toEqual([]);
    commits += committed.length;
  });
  await fc.assert(property, { seed: 814, numRuns: 1500 });
  expect(commits).toBeGreaterThan(1500);
});

test('BLOCKED outlasts the two-minute block at a steady pace, counts visible time only, then fails', async () => {
  const world = await World.ready();
  world.refusing = true;
  world.recovery.contextLost('context-lost');
  for (let second = 0; second < 130; second++) await world.pass(1000);
  world.show(false);
  await world.pass(3_600_000);
  world.show(true);
  expect(world.state).toBe('BLOCKED');
  expect(world.asked).toBeGreaterThan(120);
  await world.runWithoutFaults();
  expect(world.recovery.status).toMatchObject({ state: 'FAILED', cause: 'no-context', epoch: 18 });
  expect(world.asked).toBeLessThan(BLOCKED_LIMIT_MS / 1000 + 10);
});

test('restoreMs runs from the first lost event of an outage', async () => {
  const world = await World.ready();
  const lostAt = world.now;
  world.recovery.contextLost('context-lost');
  await world.pass(100);
  world.recovery.contextLost('context-lost');
  await world.pass(100);
  while (world.pending.length > 0) {
    world.finish(0);
    await flush();
  }
  expect(world.recovery.status).toMatchObject({ state: 'READY', epoch: 19, restoreMs: world.now - lostAt });
});

test.each([
  ['before each picture', false, 10],
  ['just after each picture', true, 70],
])('a context that dies %s ends FAILED', async (_, reachesReady, mostLosses) => {
  const world = await World.ready();
  let losses = 0;
  for (; world.state !== 'FAILED' && losses <= mostLosses; losses++) {
    world.recovery.contextLost('context-lost');
    if (reachesReady) await world.runWithoutFaults();
  }
  expect(world.recovery.status.cause).toBe('repeated-loss');
});

test('losses that are far apart never end in FAILED', async () => {
  const world = await World.ready();
  for (let loss = 0; loss < 100; loss++) {
    await world.pass(5000);
    world.recovery.contextLost('context-lost');
    await world.runWithoutFaults();
  }
  expect(world.recovery.status).toMatchObject({ state: 'READY', epoch: 117 });
});

test('the fourth loss in sight lowers the quality, however far apart they are; injected and hidden ones do not count', async () => {
  const world = await World.ready();
  const qualities = [];
  for (const kind of ['real', 'injected', 'hidden', 'real', 'real', 'injected', 'hidden', 'real']) {
    await world.pass(3_600_000);
    world.show(kind !== 'hidden');
    world.recovery.contextLost('context-lost', kind === 'injected');
    world.show(true);
    await world.runWithoutFaults();
    qualities.push(world.quality);
  }
  expect([qualities.indexOf('reduced'), world.state]).toEqual([7, 'READY']);
});

test.each([
  ['Web page caused context loss and was blocked', 10_000, 5],
  ['Web page caused context loss and was blocked', 300_000, undefined],
  ['refused', 10_000, undefined],
])('after "%s", with %i ms between losses, the view stops asking at loss %s', async (refusal, betweenMs, last) => {
  const world = await World.ready();
  let stoppedAt: number | undefined;
  for (let loss = 1; loss < 12 && !stoppedAt; loss++) {
    await world.pass(betweenMs);
    Object.assign(world, { refusal, refusing: loss === 2, asked: 0 });
    world.recovery.contextLost('context-lost');
    await world.pass(1000);
    world.refusing = false;
    await world.runWithoutFaults();
    if (world.asked === 0 && world.recovery.status.cause === 'repeated-loss') stoppedAt = loss;
  }
  expect(stoppedAt).toBe(last);
});

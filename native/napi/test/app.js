// One run of an app: node app.js LIBRARY FILES_DIR SCENARIO [ARGUMENT]. It prints what it found, as JSON.
import { readdirSync, statSync, symlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { loadNative, Page, poster } from './page.js';

const NOBODY = 65534;
const [library, filesDir, scenario, argument] = process.argv.slice(2);
const native = loadNative(library);
const folder = join(filesDir, 'scenerevive');
const say = (found) => writeSync(1, JSON.stringify(found));
const loads = (effects) => effects.filter((effect) => effect.kind === 'load').length;
const letterOf = (generation) => String.fromCharCode(65 + (generation % 26));

function open() {
  const page = new Page(native, { resumeKey: 'ann/chair' }, filesDir);
  // Hidden, so that all these deaths do not trip the crash-loop guard.
  native.setVisible(page.handle, false);
  return page;
}

function describeFolder() {
  const describe = (name) => {
    const stat = statSync(join(folder, name), { throwIfNoEntry: false });
    return `${name} ${stat?.size} ${stat?.mtimeMs}`;
  };
  return readdirSync(folder).map(describe).join();
}

/** Opens the page, and takes a checkpoint one generation on from the one that it is given. */
async function runApp(beforeCheckpoint = () => {}) {
  const page = open();
  const loaded = loads(await page.settle());
  const { checkpoint } = page.start();
  await page.settle();
  const generation = checkpoint?.state ?? 0;
  const whole = checkpoint?.poster === poster(letterOf(generation));
  beforeCheckpoint();
  page.call('checkpoint', { state: generation + 1, poster: poster(letterOf(generation + 1)) });
  return { page, found: { loaded, generation, whole } };
}

async function runAndReport(beforeCheckpoint) {
  const { page, found } = await runApp(beforeCheckpoint);
  await page.settle();
  say({ ...found, state: page.view().state, errors: page.trail().filter((line) => line.includes('STORE_ERROR')) });
}

const scenarios = {
  plain: () => runAndReport(),

  /** Dies `argument` microseconds after the write first shows in the folder. */
  async 'kill-in-write'() {
    let before;
    const { found } = await runApp(() => {
      before = describeFolder();
    });
    say(found);
    const giveUpAt = performance.now() + 30_000;
    while (describeFolder() === before) if (performance.now() > giveUpAt) process.exit(1);
    const dieAt = performance.now() + Number(argument) / 1000;
    while (performance.now() < dieAt);
    process.kill(process.pid, 'SIGKILL');
  },

  /** Writes to /dev/full fail as they do on a full disk. */
  'full-disk': () =>
    runAndReport(() => symlinkSync('/dev/full', join(folder, readdirSync(folder)[0].replace('checkpoint', 'partial')))),

  /** Root may write anywhere. */
  unprivileged() {
    if (process.getuid() === 0) process.setuid(NOBODY);
    return runAndReport();
  },

  'stalled-disk'() {
    const page = open();
    const early = loads(JSON.parse(native.takeEffects()));
    native.skipTime(2000);
    native.tick();
    const late = loads(JSON.parse(native.takeEffects()));
    page.start();
    say({ early, late, accepted: page.call('checkpoint', { poster: poster('A') }).accepted });
  },

  /** 100,000 reports, and in their midst one READY from another page. */
  flood() {
    const [flooder, quiet] = [new Page(native), new Page(native)];
    flooder.start();
    let warmBytes;
    for (let count = 0; count < 100_000; count++) {
      const contextEpoch = count % 4 === 0 ? 1 : 18 + count;
      flooder.call('report', { contextEpoch, state: count % 2 ? 'LOST' : 'READY', selected: `item_${count}` });
      native.takeEffects();
      if (count === 20_000) warmBytes = process.memoryUsage.rss();
      if (count === 50_000) quiet.start();
    }
    const grownBytes = process.memoryUsage.rss() - warmBytes;
    say({
      grownBytes,
      quietPage: quiet.pageEpoch,
      epoch: flooder.view().contextEpoch,
      stats: JSON.parse(native.stats()),
    });
    native.release(flooder.handle);
  },
};

await scenarios[scenario]();

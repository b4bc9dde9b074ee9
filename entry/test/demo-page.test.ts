import { describe, expect, it } from 'vitest';
import { eventually, hilog, startApp } from '../../library/test/app.ts';

const RESOURCES = { objects: 126, materials: 38, textures: 22, targets: 3, bytes: 48_600_000 };
const FIRST_READY = { selected: 'chair_07', resources: RESOURCES };

async function launch(parameters = {}, options = {}) {
  const app = await startApp(options);
  return { ...app, ...(await app.loaded(app.ark.launch(parameters))) };
}

const withId = (screen, pattern) =>
  screen
    .nodes('Text')
    .flatMap((node, index) => (pattern.test(node.attributes.get('id')?.[0]) ? [screen.texts()[index]] : []));
const trail = (screen) => withId(screen, /^trail-/);
const state = (screen) => withId(screen, /^state$/)[0];
const figure = (screen, label) => screen.texts()[screen.texts().indexOf(label) + 1];
const bold = (screen) =>
  screen
    .nodes('Text')
    .filter(({ attributes }) => /^trail-/.test(attributes.get('id')) && attributes.get('fontWeight')[0] === 700)
    .map(({ args }) => args[0]);
const drills = (page) => page.scripts.filter((script) => script.includes('viewerDebug'));

describe('WebGLRecoveryPage', () => {
  it('appears, attaches, recovers, hides, shows and disappears', async () => {
    const { ark, screen, page } = await launch();
    expect([state(screen), figure(screen, 'Epoch')]).toEqual(['LOADING', '17']);

    page.open(FIRST_READY);
    page.lose();
    expect([state(screen), withId(screen, /^reason$/)]).toEqual(['QUIESCED', ['context-lost']]);
    page.report('QUIESCED', { lateDrops: 1, callbackEpoch: 17 });
    page.restore();
    expect(screen.texts().slice(screen.texts().indexOf('Objects')).join('|')).toBe(
      'Objects|126|Materials|38|Textures|22|Targets|3|Replayable|48.6 MB|Epoch|18|Restored in|412 ms|' +
        'Late drops|1|Leaks|0|Selected|chair_07|Lose the context|Drill: 30 rounds',
    );

    ark.setForeground(false);
    expect(page.scripts.at(-1)).toContain('setVisible(false)');
    ark.setForeground(true);
    expect(page.scripts.at(-1)).toContain('setVisible(true)');

    screen.unmount();
    expect(page.loads).toHaveLength(1);
    expect(page.report('READY').accepted).toBe(false);
    expect(ark.system.appEvents).toMatchObject([
      {
        domain: 'scenerevive',
        name: 'incident',
        eventType: 1,
        params: { cause: 'context-lost', outcome: 'recovered' },
      },
      { domain: 'scenerevive', name: 'summary', eventType: 2, params: { incidents: 1, recovered: 1, lateDrops: 1 } },
    ]);
  });

  it('stands twice on one stack, and each keeps its own state', async () => {
    const { ark, loaded, screen: below, page: belowPage } = await launch();
    belowPage.open(FIRST_READY);
    below.setVisible(false);
    const { screen: top, page: topPage } = await loaded(ark.mount('WebGLRecoveryPage'));
    expect(topPage.begin()).toMatchObject({ contextEpoch: 17, resumed: false });
    topPage.report('READY', { selected: 'lamp' });
    topPage.lose();
    expect([state(top), state(below), figure(below, 'Selected')]).toEqual(['QUIESCED', 'READY', 'chair_07']);

    // On a phone, both lose the render process that they share.
    belowPage.web.renderExited(2);
    topPage.web.renderExited(2);
    expect([belowPage.loads.length, topPage.loads.length]).toEqual([1, 2]);

    // The order in which the router goes back.
    top.setVisible(false);
    below.setVisible(true);
    top.unmount();
    expect(topPage.restore().accepted).toBe(false);
    expect(belowPage.loads).toHaveLength(2);
    expect(belowPage.begin().checkpoint.selected).toBe('chair_07');
    belowPage.report('READY');
    ark.launch({ drillRounds: 1 });
    expect([state(below), drills(belowPage).length, drills(topPage).length]).toEqual(['READY', 1, 0]);
  });

  it('shows the end of HiLog line for line, and no more than 200 lines', async () => {
    const { ark, screen, page } = await launch();
    page.open(FIRST_READY);
    for (let round = 0; round < 50; round++) {
      page.lose();
      page.restore();
      ark.skipTime(1000);
    }
    const logged = hilog().trimEnd().split('\n').slice(-200);
    expect(trail(screen)).toEqual(logged.map((line) => line.split('SceneRevive: ')[1]));
  });

  it('holds the trail still for a reader who has scrolled back', async () => {
    const { screen, page } = await launch();
    page.open(FIRST_READY);
    const [{ key }] = screen.nodes('Scroll');
    for (const goToEnd of [() => screen.scroll(key, true), () => screen.click('follow-trail')]) {
      const read = trail(screen);
      screen.scroll(key, false);
      page.lose();
      page.restore();
      expect(trail(screen)).toEqual(read);
      goToEnd();
      expect(trail(screen)).toHaveLength(read.length + 5);
      expect(screen.html()).toContain('data-at-end="true"');
    }
  });

  it('times the return of a page that died', async () => {
    const { ark, screen, page } = await launch();
    page.open(FIRST_READY);
    page.web.renderExited(1);
    ark.skipTime(3000);
    page.begin();
    page.report('READY');
    expect(Number(/^(\d+) ms$/.exec(figure(screen, 'Restored in'))[1])).toBeGreaterThanOrEqual(3000);
  });

  it('says where a recovery is stuck, and marks lowered quality', async () => {
    const { ark, screen, page } = await launch();
    page.open(FIRST_READY);
    expect(withId(screen, /^quality$/)).toEqual([]);
    page.lose();
    page.report('RESTORING');
    for (let second = 0; second < 31; second++) {
      ark.skipTime(1000);
      await new Promise(setImmediate);
    }
    expect(withId(screen, /^reason$/)).toEqual(['Stuck in RESTORING context-lost']);
    page.report('READY', { quality: 'reduced' });
    expect(withId(screen, /^(reason|quality)$/)).toEqual(['', 'Quality lowered: reduced']);
  });

  it('draws a page’s text as text', async () => {
    const { screen, page } = await launch();
    page.open({ selected: '<img src=x onerror="a">%s' });
    expect(figure(screen, 'Selected')).toBe('<img src=x onerror="a">%s');
    expect(screen.html()).not.toContain('<img');
  });
});

describe('the drill', () => {
  it('starts from aa start’s parameters once the view is READY, only once, and logs its progress', async () => {
    const { screen, page } = await launch({ drillRounds: 2, drillFaults: 'lose");evil("', drillSeed: 5 });
    expect(drills(page)).toEqual([]);
    page.open(FIRST_READY);
    page.lose();
    page.restore();
    expect(drills(page)).toEqual(['window.viewerDebug.drill(2, "lose\\");evil(\\"", 5)']);
    page.web.consoleMessage('something else');
    page.web.consoleMessage('SceneRevive DRILL_END rounds=2 failed=0');
    expect(trail(screen).filter((line) => line.includes(' NOTE '))).toEqual([
      expect.stringContaining('name=DRILL_START detail="rounds:2 '),
      expect.stringContaining('name=DRILL_END detail="rounds:2 failed:0"'),
    ]);
  });

  it('starts on a running app, and from the buttons', async () => {
    const { ark, screen, page } = await launch();
    expect(screen.click('lose-context')).toBe(false);
    page.open(FIRST_READY);
    ark.launch({});
    ark.launch({ drillRounds: 3 });
    ark.launch({ drillRounds: 4 });
    expect(screen.click('lose-context')).toBe(false);
    page.web.consoleMessage('SceneRevive DRILL_END rounds=3 failed=0');
    screen.click('lose-context');
    screen.click('run-drill');
    expect(drills(page).map((script) => /\w+\([^,)]+/.exec(script)[0])).toEqual([
      'drill(3',
      'fault("lose"',
      'drill(30',
    ]);
  });

  it('counts its rounds, and ends in a verdict however it ends', async () => {
    const { ark, screen, page } = await launch();
    const status = () => withId(screen, /^drill-status$/)[0];
    const say = (text) => page.web.consoleMessage(`SceneRevive ${text}`);
    page.open(FIRST_READY);
    expect(status()).toBeUndefined();

    ark.launch({ drillRounds: 2 });
    expect(status()).toBe('Round 1 of 2');
    say('DRILL round=1/2 fault=lose ok=true');
    expect(status()).toBe('Round 2 of 2');
    say('DRILL round=2/2 fault=lose ok=true');
    say('DRILL_END rounds=2 failed=0');
    expect(status()).toBe('Passed: 2 of 2 rounds held');

    ark.launch({ drillRounds: 2 });
    say('DRILL round=1/2 fault=lose ok=false 90 pixels changed');
    expect(status()).toBe('Round 2 of 2, 1 failed');
    say('DRILL round=2/2 fault=lose ok=true');
    say('DRILL_END rounds=2 failed=1');
    expect(status()).toBe('Failed: 1 of 2 rounds did not hold');

    screen.click('run-drill');
    page.lose();
    screen.click('run-drill');
    expect([status(), drills(page).at(-1)]).toEqual(['Stopping after round 1 of 30', 'window.viewerDebug.stop()']);
    page.restore();
    say('DRILL round=1/30 fault=lose ok=true');
    say('DRILL_END rounds=1 failed=0');
    expect(status()).toBe('Stopped: 1 of 30 rounds played, none failed');

    ark.launch({ drillRounds: 0 });
    say('DRILL_REFUSED rounds must be 1 to 1000');
    expect(status()).toBe('Not started: the trail says why');

    screen.click('run-drill');
    say('DRILL round=1/30 fault=lose ok=true');
    page.web.renderExited(1);
    expect(status()).toBe('Not finished: the page ended in round 2 of 30');
    expect(bold(screen).map((line) => /name=\w+|[A-Z_]{4,}/.exec(line.replace('NOTE', ''))[0])).toEqual([
      'name=DRILL',
      'PAGE_DIED',
      'DOWN',
      'name=DRILL_ABORTED',
    ]);
  });

  it('is refused by a release build, which has no buttons and does not listen to the console', async () => {
    const { screen, page } = await launch({ drillRounds: 30 }, { debug: false });
    await eventually(() => expect(trail(screen).join()).toContain('name=DRILL_REFUSED detail="release build"'));
    page.open(FIRST_READY);
    page.web.consoleMessage('SceneRevive DRILL_END rounds=30 failed=0');
    expect([drills(page), screen.click('lose-context'), screen.click('run-drill')]).toEqual([[], false, false]);
    expect(trail(screen).join()).not.toContain('DRILL_END');
  });
});

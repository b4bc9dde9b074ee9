// What `scenerevive drill` makes of each thing that can go wrong before its first round. The app here only writes log lines.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { KEY, startPhone } from './phone.ts';

const LOCKED =
  'error: failed to start ability.\nError Code:10106102  Error Message:The device screen is locked during the application launch';

/** It never opens DevTools. A release build may not even log. */
function scriptedApp({ logs = true } = {}) {
  return ({ hilog }) => ({
    start() {
      const lines = logs ? ['- BOOT seq=1', 'A PAGE_OPEN page=1 web=1 seq=2'] : [];
      for (const line of lines)
        appendFileSync(hilog, `08-28 09:01:25.730   101   101 I A00f00/SceneRevive: ${line}\r\n`);
    },
    home() {},
    kill() {},
    devtoolsPort: () => null,
  });
}

it('installs and starts the app on the chosen device, and leaves no hdc and no forwarded port behind', async () => {
  const phone = await startPhone(scriptedApp(), { targets: ['127.0.0.1:5555', KEY] });
  const hap = join(phone.folder, 'my app.hap');
  writeFileSync(hap, '');
  const { code, stderr } = await phone.drill(hap, '--device', KEY, '--uri', 'shop://p?a=1&b=$x', '--timeout', '3');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/does not open DevTools.*setWebDebuggingAccess/)]);
  expect(phone.commands[1]).toBe(`install -r ${hap}`);
  expect(phone.commands.slice(-3)).toEqual([
    expect.stringMatching(/^shell aa start .* -U 'shop:\/\/p\?a=1&b=\$x'$/),
    expect.stringMatching(/^fport tcp:\d+ localabstract:webview_devtools_remote_101$/),
    expect.stringMatching(/^fport rm /),
  ]);
  expect(phone.forwards.size).toBe(0);
  expect(phone.read('hilog.txt')).not.toContain('old');
  await vi.waitFor(() => expect(phone.readers.size).toBe(0), 20_000);
});

describe('exits with 2, and says what to do', () => {
  const start = (answer) => ({ answers: { 'shell aa start': answer } });
  it.each([
    ['no hdc', {}, ['--hdc', 'no-such-hdc'], /no-such-hdc was not found.*toolchains/],
    ['no device', { targets: [] }, [], /no device is connected/],
    ['several devices', { targets: ['a', 'b'] }, [], /several devices are connected: a, b.*--device/],
    ['another device', {}, ['--device', 'x'], new RegExp(`x is not connected. There is: ${KEY}`)],
    ['no trust', { targets: [`${KEY}\tUnauthorized`] }, [], /does not trust this computer/],
    ['no server', { answers: { list: 'Connect server failed' } }, [], /Connect server failed/],
    ['a silent hdc', { answers: { list: null } }, ['--timeout', '1'], /`hdc list targets` did not answer in 1 s/],
    ['a locked screen', start(LOCKED), [], /screen of \w+ is locked/],
    ['no app', start('error: failed to start ability.\nError Code:10104001'), [], /is not installed/],
    ['an unknown failure', start('[Fail]Device not found\u001b[2J'), [], /failed: \[Fail\]Device not found\\u\{1b\}/],
    ['no HAP', {}, ['missing.hap'], /missing.hap.*no such file/],
    [
      'an unsigned HAP',
      { answers: { install: '[Info]App install path:a msg:error: failed to install bundle. no signature file.' } },
      [process.execPath],
      /no signature file/,
    ],
    ['a taken port', { answers: { fport: '[Fail]TCP Port listen failed at 9222' } }, [], /TCP Port listen failed/],
    ['an unknown fault', {}, ['--faults', 'lose,explode'], /'explode'.*possible values: lose, /s],
    ['no module', {}, ['--act', 'missing.js'], /missing.js.*No such file/],
    ['text for the shell', {}, ['--bundle', 'shop;ls'], /only letters, digits/],
    ['a quote for the shell', {}, ['--uri', "shop://a';ls"], /percent-encode/],
    ['no rounds', {}, ['--rounds', '0'], /1..=1000/],
  ])('%s', async (_, setup, args, message) => {
    const { code, stderr } = await (await startPhone(scriptedApp(), setup)).drill(...args);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it('an app that shows no 3D page', async () => {
    const { code, stderr } = await (await startPhone(scriptedApp({ logs: false }))).drill('--timeout', '3');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/no BOOT in 3 s. It must be a debug build.*--uri/)]);
  });
});

describe('is inconclusive', () => {
  it.each([
    ['when the cable is pulled', (phone) => [...phone.readers][0].end(), /disconnected/],
    ['after Ctrl-C', (_, child) => child.kill('SIGINT'), /interrupted/],
  ])('%s', async (_, breakOff, message) => {
    const phone = await startPhone(scriptedApp());
    const running = phone.drill();
    await vi.waitFor(() => expect(phone.forwards.size).toBe(1), 60_000);
    breakOff(phone, running.child);
    const { code, stdout } = await running;
    expect([code, stdout]).toEqual([3, expect.stringMatching(message)]);
  });
});

it('audits a live pipe as it comes, and gives its verdict at Ctrl-C', async () => {
  const running = (await startPhone(scriptedApp())).run('audit');
  let shown = '';
  running.child.stdout.on('data', (text) => {
    shown += text;
  });
  for (const text of ['- BOOT seq=1', 'A LOST page=1 epoch=2 seq=2']) {
    running.child.stdin.write(`08-28 09:01:25.730  2678  2678 I A00f00/SceneRevive: ${text}\n`);
    await vi.waitFor(() => expect(shown).toContain(text), 20_000);
  }
  running.child.kill('SIGINT');
  const { code, stdout } = await running;
  expect([code, stdout]).toEqual([1, expect.stringContaining('Verdict: FAILED, line 2: A on page 1 is LOST')]);
});

// A phone behind the stand-in hdc. It answers in the words of the real tools, and knows no command that they lack.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { buildNative } from '../../../desktop/src/native.ts';
import { inPackage } from '../../../desktop/src/paths.ts';
import { removeScratch } from '../../../desktop/src/scratch.ts';

export const KEY = '7001005458323933';
export const OLD_LINE =
  '01-01 00:00:00.000     9     9 I A00f00/SceneRevive: old LEAK page=1 epoch=1 leakDelta=5 seq=9\n';
const FORWARD = /^fport tcp:([1-9]\d*) localabstract:webview_devtools_remote_(\d+)$/;
const VALUES = { '--pi': Number, '--ps': String, '--pb': (text) => text === 'true' };

function wantOf(words) {
  if (words[0] === '-U') return { uri: words[1] };
  const want = {};
  for (let at = 0; at < words.length; at += 3) want[words[at + 1]] = VALUES[words[at]](words[at + 2]);
  return want;
}

/**
 * `makeApp({ hilog, folder })` gives `{ start(want), home(), kill(), screenshot(), devtoolsPort(pid) }`.
 * `answers` replaces the answer to each command that starts with one of its keys; null never answers.
 */
export async function startPhone(makeApp, { targets = [KEY], answers = {}, bundle = 'org.scenerevive.demo' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'scenerevive-hdc-'));
  const [hilog, socket, out] = ['buffer.txt', 'hdc.sock', 'drill 结果'].map((name) => join(folder, name));
  writeFileSync(hilog, OLD_LINE);
  const app = await makeApp({ hilog, folder });
  const [commands, files, readers, forwards] = [[], new Map(), new Set(), new Map()];

  /** As with hdc, a rule for a socket that does not exist is accepted, and its connections are closed. */
  async function forward(rule, port, pid) {
    const relay = createTcpServer({ noDelay: true }, async (client) => {
      const target = await app.devtoolsPort(pid);
      if (target) pipeline(client, connect({ port: target, host: '127.0.0.1', noDelay: true }), client, () => {});
      else client.destroy();
    });
    await once(relay.listen(port, '127.0.0.1'), 'listening');
    forwards.set(rule, relay);
    return 'Forwardport result:OK';
  }

  function follow(reply) {
    let sent = 0;
    const timer = setInterval(() => {
      const all = readFileSync(hilog);
      if (!reply.writableEnded) reply.write(all.subarray(sent));
      sent = all.length;
    }, 10);
    readers.add(reply.once('close', () => readers.delete(reply) && clearInterval(timer)));
  }

  async function perform(args) {
    const line = args.join(' ');
    if (line.startsWith('install -r ')) return `[Info]App install path:${args[2]} msg:install bundle successfully.`;
    const rule = args.slice(-2).join(' ');
    if (FORWARD.test(line)) return forward(rule, ...FORWARD.exec(line).slice(1).map(Number));
    if (line === `fport rm ${rule}` && forwards.get(rule)?.close() && forwards.delete(rule)) {
      return `Remove forward ruler success, ruler:${rule}`;
    }
    if (line.startsWith(`shell aa start -b ${bundle} -a EntryAbility`)) {
      await app.start(wantOf(args.slice(7)));
      return 'start ability successfully.';
    }
    if (line === `shell aa force-stop ${bundle}`) {
      await app.kill();
      return 'force stop process successfully.';
    }
    // On an app's first screen, the Back key only hides it.
    if (/^shell uitest uiInput keyEvent (Home|Back)$/.test(line)) {
      await app.home();
      return 'No Error';
    }
    if (line === 'shell hilog -r') {
      writeFileSync(hilog, '');
      return 'Log type core,app,only_prerelease buffer clear successfully';
    }
    if (/^shell snapshot_display -f \/data\/local\/tmp\/\w+\.jpeg$/.test(line)) {
      files.set(args[3], await app.screenshot());
      return `success: snapshot display 0 , write to ${args[3]} as jpeg`;
    }
    if (line.startsWith('file recv ') && files.has(args[2])) {
      writeFileSync(args[3], files.get(args[2]));
      return `FileTransfer finish, Size:${files.get(args[2]).length}, File count = 1`;
    }
    return `[Fail]Unknown operation command: ${line}`;
  }

  const server = createServer(async (request, reply) => {
    const all = await json(request);
    const [key, args] = all[0] === '-t' ? [all[1], all.slice(2)] : [undefined, all];
    const line = args.join(' ');
    const say = (text) => text === null || reply.end(`${text}\r\n`);
    commands.push(line);
    const replaced = Object.keys(answers).find((start) => line.startsWith(start));
    if (replaced) return say(answers[replaced]);
    if (line === 'list targets') return say(targets.join('\r\n') || '[Empty]');
    if (key !== KEY) return say('[Fail]Not match target founded, check connect-key please');
    if (/^shell hilog -T [\w,]+$/.test(line)) return follow(reply);
    say(await perform(args).catch((error) => `error: ${error.message}`));
  });
  await once(server.listen(socket), 'listening');
  onTestFinished(async () => {
    server.close().closeAllConnections();
    for (const relay of forwards.values()) relay.close();
    await app.kill();
    removeScratch(folder);
  });

  /** Resolves with the exit code and the output. The promise also has the `child`. */
  function run(...args) {
    const env = { ...process.env, STAND_IN_HDC: socket, SCENEREVIVE_HDC: inPackage('native/cli/test/hdc.mjs') };
    let child = null;
    const ended = new Promise((resolve) => {
      child = execFile(buildNative().command, args, { env }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
    onTestFinished(() => void child.kill());
    return Object.assign(ended, { child });
  }

  return {
    folder,
    out,
    commands,
    readers,
    forwards,
    run,
    drill: (...args) => run('drill', '--out', out, ...args),
    read: (name) => readFileSync(join(out, name), 'utf8'),
  };
}

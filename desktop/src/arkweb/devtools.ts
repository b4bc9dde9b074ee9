// Playwright keeps every page visible and gives up on one that crashed. An ArkWeb page hides, dies and
// loads again, so the host speaks the DevTools protocol itself.
import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

interface Call {
  method: string;
  sessionId: string | undefined;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const KEPT_STDERR_CHARS = 2000;

/** The browser itself, or one page in it. */
export class Session {
  readonly events = new EventEmitter();

  constructor(
    private readonly devtools: DevTools,
    readonly id?: string,
  ) {}

  send<M extends keyof Commands>(method: M, ...params: Commands[M]['paramsType']): Promise<Commands[M]['returnType']> {
    return this.devtools.call(method, params[0], this.id) as Promise<Commands[M]['returnType']>;
  }

  /** Sends a command whose target may be gone by the time it arrives. */
  tell<M extends keyof Commands>(method: M, ...params: Commands[M]['paramsType']): void {
    this.send(method, ...params).catch(() => {});
  }

  on<E extends keyof Events>(event: E, listener: (params: Events[E][0]) => void): void {
    this.events.on(event, listener);
  }
}

/** A Chromium process on a pipe. It exits when the pipe closes, so it never outlives a killed host. */
export class DevTools {
  readonly browser = new Session(this);
  private readonly process: ChildProcess;
  private readonly exited: Promise<void>;
  private readonly sessions = new Map<string | undefined, Session>([[undefined, this.browser]]);
  private readonly calls = new Map<number, Call>();
  private lastId = 0;
  private gone: string | undefined;

  constructor(executable: string, flags: string[], env: NodeJS.ProcessEnv) {
    this.process = spawn(executable, ['--remote-debugging-pipe', ...flags], {
      // It holds the host's standard output open, so whoever kills the host can tell when the browser has ended too.
      stdio: ['ignore', 'inherit', 'pipe', 'pipe', 'pipe'],
      env,
    });
    let stderr = '';
    this.process.stderr?.on('data', (text) => {
      stderr = (stderr + text).slice(-KEPT_STDERR_CHARS);
    });
    this.process.stdio[3]?.on('error', () => {});
    this.read(this.process.stdio[4] as Readable);
    this.exited = new Promise((resolve) => {
      const end = (why: unknown): void => {
        this.gone = `the browser ended (${why}): ${stderr.trim().split('\n').at(-1)}`;
        this.abandon(() => true, this.gone);
        resolve();
      };
      this.process.once('exit', (code, signal) => end(signal ?? `exit code ${code}`)).once('error', end);
    });
    this.browser.on('Target.detachedFromTarget', ({ sessionId }) => {
      this.sessions.delete(sessionId);
      this.abandon((call) => call.sessionId === sessionId, 'the page was closed');
    });
  }

  async attach(targetId: string): Promise<Session> {
    const { sessionId } = await this.browser.send('Target.attachToTarget', { targetId, flatten: true });
    const session = new Session(this, sessionId);
    this.sessions.set(sessionId, session);
    // Chromium would hold these back and run them in the next document.
    session.on('Inspector.targetCrashed', () =>
      this.abandon((call) => call.sessionId === sessionId, 'the render process ended'),
    );
    return session;
  }

  call(method: string, params: unknown, sessionId: string | undefined): Promise<unknown> {
    if (this.gone) return Promise.reject(new Error(this.gone));
    const id = ++this.lastId;
    (this.process.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => this.calls.set(id, { method, sessionId, resolve, reject }));
  }

  close(): Promise<void> {
    this.browser.tell('Browser.close');
    return this.exited;
  }

  private read(pipe: Readable): void {
    let partial = '';
    pipe.setEncoding('utf8').on('error', () => {});
    pipe.on('data', (chunk: string) => {
      const pieces = chunk.split('\0');
      pieces[0] = partial + pieces[0];
      partial = pieces.pop() ?? '';
      for (const piece of pieces) this.dispatch(JSON.parse(piece));
    });
  }

  private dispatch({ id, sessionId, method, params, result, error }: Message): void {
    if (id === undefined) {
      this.sessions.get(sessionId)?.events.emit(method ?? '', params);
      return;
    }
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result);
  }

  private abandon(which: (call: Call) => boolean, why: string): void {
    for (const [id, call] of this.calls) {
      if (!which(call)) continue;
      this.calls.delete(id);
      call.reject(new Error(why));
    }
  }
}

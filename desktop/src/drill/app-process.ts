import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { inPackage } from '../paths.ts';
import { within } from '../wait.ts';
import type { App } from './app.ts';

export interface Request {
  id: number;
  method: keyof App;
  args: unknown[];
}
export interface Reply {
  id: number;
  value?: unknown;
  error?: string;
}

const CALL_TIMEOUT_MS = 120_000;

/** The drill's end of an `App` that runs in another process. */
export class AppProcess {
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  constructor(env: NodeJS.ProcessEnv) {
    const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
    this.child = fork(inPackage('desktop/src/drill/app-main.ts'), {
      execArgv: ['--import', tsx, '--expose-gc'],
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
      serialization: 'advanced',
      cwd: inPackage(),
      env: { ...process.env, ...env },
    });
    this.child.stdout?.pipe(process.stdout, { end: false });
    this.child.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
    this.child.once('exit', () => {
      for (const [id, settle] of this.waiting) settle({ id, error: 'the app ended' });
    });
    // The browser holds the app's standard output, so that closes only once the profile is free for another browser.
    this.exited = new Promise((resolve) => this.child.once('close', () => resolve()));
  }

  async call<M extends keyof App>(method: M, ...args: Parameters<App[M]>): Promise<Awaited<ReturnType<App[M]>>> {
    const id = ++this.lastId;
    const answered = new Promise<Reply>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ id, method, args }, (error) => error && resolve({ id, error: 'the app ended' }));
    });
    const { value, error } = await within(`the app's ${method}`, answered, CALL_TIMEOUT_MS).finally(() =>
      this.waiting.delete(id),
    );
    if (error !== undefined) throw new Error(error);
    return value as Awaited<ReturnType<App[M]>>;
  }

  /** SIGKILL. The app's browser goes with it. */
  kill(): Promise<void> {
    this.child.kill('SIGKILL');
    return within('the browser to end', this.exited, CALL_TIMEOUT_MS);
  }

  /** Leaves the page and closes the browser. */
  async stop(): Promise<void> {
    await this.call('stop').catch(() => {});
    await this.kill();
  }
}

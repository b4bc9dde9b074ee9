import type { Browser, BrowserContext } from 'playwright-core';

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds. */
  ts: number;
  dur?: number;
}

const CATEGORIES = ['devtools.timeline', 'disabled-by-default-devtools.timeline', 'blink.user_timing', 'v8.execute'];
const SCRIPT_EVENTS = ['FunctionCall', 'RunMicrotasks'];

/**
 * Starts a trace, and gives the function that ends it. That gives, in ms of wall time, the longest main-thread task
 * that ran a script and began after the page's `performance.mark(mark)`.
 */
export async function traceTasks(context: BrowserContext): Promise<(mark: string) => Promise<number>> {
  const browser = context.browser() as Browser;
  await browser.startTracing(undefined, { categories: CATEGORIES });
  return async (mark) => longestTaskMs(JSON.parse((await browser.stopTracing()).toString()).traceEvents, mark);
}

function longestTaskMs(events: TraceEvent[], mark: string): number {
  const start = events.find(({ name }) => name === mark);
  if (!start) throw new Error(`the trace has no mark "${mark}"`);
  const after = events.filter(({ pid, tid, ts }) => pid === start.pid && tid === start.tid && ts > start.ts);
  const scripts = after.filter(({ name }) => SCRIPT_EVENTS.includes(name));
  // A second after any navigation, Chromium itself blocks in a task with no script, to free the last compositor.
  const longest = after
    .flatMap(({ name, ts, dur }) => (name === 'RunTask' && dur ? { ts, dur } : []))
    .sort((a, b) => b.dur - a.dur)
    .find(({ ts, dur }) => scripts.some((script) => script.ts >= ts && script.ts < ts + dur));
  return (longest?.dur ?? 0) / 1000;
}

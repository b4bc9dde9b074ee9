/** A WebGL 1 context goes by this type too. See `webgl1.ts`. */
export type Gl = WebGL2RenderingContext;

export function isWebGL1(gl: Gl): boolean {
  return gl.READ_FRAMEBUFFER === undefined;
}

/** The WebGL 2 constants. Empty where there is no WebGL, so that importing the runtime never throws. */
export const GL = (globalThis.WebGL2RenderingContext ?? {}) as typeof WebGL2RenderingContext;

const nothing = (): null => null;

/** Stands where the real context would while there is none, so that no call site needs a branch. */
export const NO_CONTEXT = new Proxy({}, { get: () => nothing }) as Gl;

export function invoke(target: object, method: string, args: readonly unknown[]): unknown {
  return (target as Record<string, (...args: unknown[]) => unknown>)[method](...args);
}

/** A call that can be made again. */
export interface Call {
  readonly method: string;
  readonly args: readonly unknown[];
  /** The extension that has the method, if the context does not. */
  readonly extension?: string;
}

export function send(gl: Gl, { method, args, extension }: Call): unknown {
  const target = extension ? gl.getExtension(extension) : gl;
  return target && invoke(target, method, args);
}

/** The app may reuse an array that it has passed. */
export function copyOfArgument(arg: unknown): unknown {
  return Array.isArray(arg) || ArrayBuffer.isView(arg) ? (arg as number[]).slice() : arg;
}

/** A copy of the part of a list that a call reads. */
export function partOf(list: unknown, offset: unknown, count: unknown): number[] {
  const start = (offset as number) | 0;
  return Array.prototype.slice.call(list ?? [], start, start + ((count as number) | 0));
}

/** The constants whose names match, each with its match. */
export function constantsLike(pattern: RegExp): [value: number, match: RegExpExecArray][] {
  return Object.entries(GL).flatMap(([name, value]) => {
    const match = pattern.exec(name);
    return match ? [[value as number, match]] : [];
  });
}

/** A test for the constants whose names match. */
export function among(pattern: RegExp): (value: number) => boolean {
  const values = new Set(constantsLike(pattern).map(([value]) => value));
  return (value) => values.has(value);
}

/** Arguments as WebGL reads them where it wants integers. Engines pass such things as `Math.log2(400) + 1` levels. */
export function asIntegers(args: readonly unknown[]): number[] {
  return args.map((arg) => (typeof arg === 'object' ? arg : (arg as number) | 0)) as number[];
}

/** Takes the errors that a context has raised so far. */
export function takeErrors(gl: Gl): Set<number> {
  const errors = new Set<number>();
  for (let error = gl.getError(); error && !errors.has(error); error = gl.getError()) errors.add(error);
  return errors;
}

export function bytesOf(data: ArrayBufferView | ArrayBufferLike, elementOffset = 0, elementCount = 0): Uint8Array {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  const unit = (data as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const start = elementOffset * unit;
  const all = data instanceof Uint8Array ? data : new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return start || elementCount ? all.subarray(start, elementCount ? start + elementCount * unit : undefined) : all;
}

/** Whether an array has the range of elements that a call names. */
export function fitsIn(data: unknown, elementOffset = 0, elementCount = 0): boolean {
  if (!elementOffset && !elementCount) return true;
  const { length, byteLength } = (data ?? {}) as Uint8Array;
  return (elementOffset >>> 0) + (elementCount >>> 0) <= (length ?? byteLength);
}

/** False if the GPU process is dead, which the context may not know yet. The browser keeps no copy of this answer. */
export function responds(gl: Gl): boolean {
  return gl.getParameter(GL.SUBPIXEL_BITS) > 0;
}

/**
 * Resolves true once the GPU has run all that was sent so far, or false if the context goes first. WebGL 1 has no
 * fence, and shows only that the GPU process has taken it.
 */
export async function finished(gl: Gl, signal: AbortSignal): Promise<boolean> {
  const fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  const usable = (): boolean => !signal.aborted && !gl.isContextLost();
  do await nextTask(2);
  while (usable() && (fence ? gl.getSyncParameter(fence, GL.SYNC_STATUS) === GL.UNSIGNALED : !responds(gl)));
  gl.deleteSync(fence);
  return usable();
}

export function nextTask(delayMs = 0): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Hears each call of a native method once it has returned. Methods that this browser lacks are skipped. */
export function spy<Self>(
  prototype: Self | undefined,
  names: readonly string[],
  onCall: (self: Self, args: unknown[], result: unknown, name: string) => void,
): void {
  const methods = prototype as Record<string, Method | undefined> | undefined;
  for (const name of names) {
    const original = methods?.[name];
    if (!original) continue;
    methods[name] = function (...args) {
      const result = original.apply(this, args);
      onCall(this as Self, args, result, name);
      return result;
    };
  }
}

/** Listeners that can take themselves off. */
export class Emitter<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  on(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(value: Value): void {
    for (const listener of this.listeners) listener(value);
  }
}

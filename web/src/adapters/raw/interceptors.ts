type Method = (...args: unknown[]) => unknown;

/** Observes reads and calls on single objects while a factory runs. Once it is closed they are as they were. */
export class Interceptors {
  readonly #undo: (() => void)[] = [];

  reads(owner: object, names: readonly string[], listener: () => void): void {
    for (const name of names) {
      const pass = (value: unknown): unknown => {
        listener();
        return value;
      };
      // Reads that were not seen may have happened.
      this.#intercept(owner, name, pass, listener);
    }
  }

  calls(owner: object, name: string, listener: (result: unknown, args: unknown[]) => void): void {
    this.#intercept(owner, name, (method) => (...args: unknown[]) => {
      const result = (method as Method).apply(owner, args);
      // A factory may keep the method, and call it at every frame.
      if (this.#undo.length > 0) listener(result, args);
      return result;
    });
  }

  close(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  #intercept(owner: object, name: string, pass: (value: unknown) => unknown, onDisplaced?: () => void): void {
    const own = Object.getOwnPropertyDescriptor(owner, name);
    const under = Object.create(Object.getPrototypeOf(owner), own ? { [name]: own } : {});
    const get = (): unknown => pass(Reflect.get(under, name, owner));
    Object.defineProperty(owner, name, {
      configurable: true,
      get,
      set: (value) => Reflect.set(under, name, value, owner),
    });
    this.#undo.push(() => {
      // A replacement canvas may have come or gone while an async factory was at work.
      if (Object.getOwnPropertyDescriptor(owner, name)?.get !== get) onDisplaced?.();
      else if (own) Object.defineProperty(owner, name, own);
      else Reflect.deleteProperty(owner, name);
    });
  }
}

type Method = (...args: never[]) => unknown;

/** Has `listener` hear of each call of a native method that does not throw. A proxy keeps the name and the length. */
export function afterCall<Name extends string, Owner extends Record<Name, Method>>(
  prototype: Owner,
  name: Name,
  listener: (self: Owner, args: Parameters<Owner[Name]>, result: ReturnType<Owner[Name]>) => void,
): void {
  prototype[name] = new Proxy(prototype[name], {
    apply(native, self, args): unknown {
      const result = Reflect.apply(native, self, args);
      listener(self, args as never, result);
      return result;
    },
  });
}

// How an app writes down its resources.

export interface FactoryContext {
  /** Aborts when the table's results are thrown away. */
  signal: AbortSignal;
}

/** Makes one resource. `made` holds the results of the factories before it. */
export type Factory<Api, Made, Result> = (api: Api, made: Made, context: FactoryContext) => Result;

/** As a method's type, which lets a factory declare narrower arguments. */
type AnyFactory<Api> = { make(api: Api, made: Record<string, unknown>, context: FactoryContext): unknown }['make'];

/** A table as an object, in the order of its keys. A factory's `made` is typed only if it says so itself. */
export type Factories<Api> = Record<string, AnyFactory<Api>>;

export type Resources<Api> = Table<Api, object> | Factories<Api>;

/** What a table has made, by name. */
export type MadeBy<Given> = Given extends { readonly made?: infer Made; readonly entries: unknown[] }
  ? Made
  : { [Name in keyof Given]: Given[Name] extends (...args: never[]) => infer Result ? Awaited<Result> : never };

export type Entry<Api> = [name: string, make: AnyFactory<Api>];

/** A table in which the compiler lets a factory name only what was added before it. */
export class Table<Api, Made extends object> {
  /** For the compiler alone. */
  declare readonly made?: Made;
  readonly entries: Entry<Api>[];

  constructor(entries: Entry<Api>[] = []) {
    this.entries = entries;
  }

  add<Name extends string, Result>(
    name: Name,
    make: Factory<Api, Made, Result>,
  ): Table<Api, Made & Record<Name, Awaited<Result>>> {
    if (this.entries.some(([earlier]) => earlier === name)) {
      throw new TypeError(`SceneRevive: the table has two resources named "${name}"`);
    }
    return new Table([...this.entries, [name, make as AnyFactory<Api>]]);
  }
}

export function entriesOf<Api>(resources: Resources<Api> = {}): Entry<Api>[] {
  if (typeof resources !== 'object' || resources === null) {
    throw new TypeError('SceneRevive: `resources` must be a table of factories');
  }
  const entries = resources instanceof Table ? resources.entries : Object.entries(resources);
  for (const [name, make] of entries) {
    if (typeof make === 'function') continue;
    throw new TypeError(`SceneRevive: resource "${name}" must be a function that makes it: a handle dies in a loss`);
  }
  return entries;
}

/** For what a factory downloads or makes at random: it is done once for all recoveries, and again only if it failed. */
export function once<Result>(load: () => Result | PromiseLike<Result>): () => Promise<Result> {
  let kept: Promise<Result> | undefined;
  return () => {
    kept ??= Promise.resolve()
      .then(load)
      .catch((error) => {
        kept = undefined;
        throw error;
      });
    return kept;
  };
}

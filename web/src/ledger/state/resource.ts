/** Where a handle keeps its record. A symbol, because engines put fields of their own on handles. */
export const RECORD = Symbol('record');

/** Where a real object keeps the handle that stands for it. */
const HANDLE = Symbol('handle');
/** The registry is first swept of collected objects at this size. */
const SWEEP_MIN = 4096;

export interface Handle<T> {
  readonly [RECORD]?: T;
}

/** An object that passes for one of `kind`, and outlives every context. */
export function handleFor<T>(kind: string, record: T): Handle<T> {
  const handle = Object.create((globalThis as unknown as Record<string, ObjectConstructor>)[`WebGL${kind}`].prototype);
  return Object.defineProperty(handle, RECORD, { value: record });
}

/** Something that has content: a buffer or a subresource. */
export interface Tracked {
  readonly label: string;
  /** Belongs to `tracking/`. A field, since a map would be asked in every draw. */
  tracking: object | null;
}

/** The current state of one WebGL object. */
export abstract class Resource<Real extends object = object> {
  real: Real | null = null;
  deleted = false;
  /** Some objects do not exist for `isTexture` and its kin until they are first bound. */
  bound = false;
  /** A restore has made the object, and `PendingUploads` fills it when it is next used. */
  pending = false;
  owner: Registry | null = null;
  serial = 0;
  readonly handle: Handle<this>;

  /** `kind` is the name as it stands in `deleteTexture`, and `className` as in `WebGLTexture`. */
  constructor(
    readonly kind: string,
    className = kind,
  ) {
    this.handle = handleFor(className, this);
  }

  get label(): string {
    return `${this.kind.toLowerCase()} #${this.serial}`;
  }

  /** What it keeps alive, deleted or not. */
  references(): (Resource | null | undefined)[] {
    return [];
  }

  /** Lets go of everything that belongs to the context. */
  suspend(): void {
    this.real = null;
  }
}

/** All objects of one context. Held weakly: WebGL frees an object that the app merely forgets, and so must we. */
export class Registry {
  // Some apps make thousands of objects a second, and a weak map would cost the collector far more than this does.
  private all: WeakRef<Resource>[] = [];
  private sweepAt = SWEEP_MIN;
  /** The serial number of the latest. */
  made = 0;

  add(resource: Resource, real: object | null): void {
    if (this.all.push(new WeakRef(resource)) > this.sweepAt) this.list();
    resource.owner = this;
    resource.serial = ++this.made;
    this.pair(resource, real);
  }

  pair(resource: Resource, real: object | null): void {
    resource.real = real;
    if (real) (real as { [HANDLE]?: object })[HANDLE] = resource.handle;
  }

  /** An answer of the real context, with our handles in place of its objects. */
  wrap(answer: unknown): unknown {
    if (Array.isArray(answer)) return answer.map((item) => this.wrap(item));
    return (answer as { [HANDLE]?: object } | null)?.[HANDLE] ?? answer;
  }

  /** The record behind a handle, if a call may use it: null for null, undefined where the real context refuses. */
  usable<T extends Resource>(handle: Handle<T> | null | undefined): T | null | undefined {
    if (!handle) return null;
    const resource = handle[RECORD];
    return resource?.owner === this && !resource.deleted ? resource : undefined;
  }

  /** The same, even if it is deleted: a program in use and an attached shader still work. */
  owned<T extends Resource>(handle: Handle<T> | null): T | undefined {
    const resource = handle?.[RECORD];
    return resource?.owner === this ? resource : undefined;
  }

  list(): Resource[] {
    const found: Resource[] = [];
    this.all = this.all.filter((ref) => {
      const resource = ref.deref();
      return resource && found.push(resource);
    });
    this.sweepAt = Math.max(SWEEP_MIN, found.length * 2);
    return found;
  }
}

/** The real object behind a handle. Anything else passes as it is, for the real context to refuse. */
export function realOf<Real extends object>(handle: Handle<{ real: Real | null }> | null): Real | null {
  const record = handle?.[RECORD];
  return record ? record.real : (handle as Real | null);
}

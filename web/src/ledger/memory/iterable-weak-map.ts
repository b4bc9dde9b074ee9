/** A map that can be gone through, and that keeps no key alive. */
export class IterableWeakMap<Key extends object, Value> {
  readonly #entries = new WeakMap<Key, { readonly ref: WeakRef<Key>; value: Value | undefined }>();
  readonly #refs = new Set<WeakRef<Key>>();
  readonly #collected = new FinalizationRegistry<WeakRef<Key>>((ref) => this.#refs.delete(ref));

  /** It may count keys that have just been collected. */
  get size(): number {
    return this.#refs.size;
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  has(key: Key): boolean {
    return this.get(key) !== undefined;
  }

  set(key: Key, value: Value): void {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { ref: new WeakRef(key), value };
      this.#entries.set(key, entry);
      this.#collected.register(key, entry.ref);
    }
    entry.value = value;
    this.#refs.add(entry.ref);
  }

  delete(key: Key): void {
    const entry = this.#refs.size && this.#entries.get(key);
    if (!entry) return;
    entry.value = undefined;
    this.#refs.delete(entry.ref);
  }

  keys(): Key[] {
    const keys: Key[] = [];
    for (const ref of this.#refs) {
      const key = ref.deref();
      if (key) keys.push(key);
    }
    return keys;
  }

  clear(): void {
    for (const key of this.keys()) this.delete(key);
    this.#refs.clear();
  }
}

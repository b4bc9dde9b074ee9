import type { Capabilities } from '../replay/capabilities.ts';
import type { Subresource } from '../state/image-resource.ts';
import { usageOf } from './records.ts';

/** Why the picture cannot be trusted after a restore. Only the first reason is kept. */
export class LostContent {
  #reason: string | null = null;
  #unrecordable: string | null = null;

  constructor(private readonly capabilities: Capabilities) {}

  get reason(): string | null {
    return this.#reason;
  }

  /** The app has done nothing that a restore could not repeat. */
  get recordable(): boolean {
    return this.#unrecordable === null;
  }

  /** The picture on the present context is wrong. */
  report(reason: string | undefined): void {
    this.#reason ??= reason ?? null;
  }

  /** Reports what a subresource needs and a poorer context lacks. */
  checkCapabilities(subresource: Subresource): void {
    if (this.capabilities.poorer) this.report(this.capabilities.shortfall(subresource, usageOf(subresource).drawn));
  }

  /** The app has done something that no restore can repeat, so the picture on every later context is wrong. */
  reportUnrecordable(reason: string): void {
    this.#unrecordable ??= reason;
  }

  beginContext(): void {
    this.#reason = this.#unrecordable;
  }
}

import {
  type Answer,
  type Checkpoint,
  type CheckpointCall,
  type Hello,
  type HelloAnswer,
  PROTOCOL,
  type Report,
  STATE_MAX_BYTES,
  type Welcome,
} from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';
import { callingWindow, inSubframe } from './subframe.ts';

/** Keeps a report under its 4 KiB, whatever an error says. */
const DETAIL_MAX_CHARS = 200;

interface Calls {
  hello: [Hello, HelloAnswer];
  report: [Report, Answer];
  checkpoint: [CheckpointCall, Answer];
}

type ReportFields = Pick<
  Report,
  'selected' | 'lateDrops' | 'quality' | 'resources' | 'leakDelta' | 'injected' | 'uncovered'
>;

/** One view's connection to the authority. The bridge may be missing, throw or give bad answers, and the view carries on. */
export class BridgeClient {
  readonly #documentId: string;
  readonly #sceneKey: string | undefined;
  readonly #warned = new Set<string>();
  #address: Pick<Welcome, 'taskId' | 'pageEpoch'> | undefined;
  #refused = false;
  /** Not zero when `hello` got through only after the view had begun to count. */
  #epochOffset = 0;
  taskId: string | null;

  constructor(documentId: string, taskId: string | undefined, sceneKey: string | undefined) {
    this.#documentId = documentId;
    this.taskId = taskId ?? null;
    this.#sceneKey = sceneKey;
  }

  get connected(): boolean {
    return this.#address !== undefined;
  }

  hello(): Welcome | undefined {
    if (this.#refused) return undefined;
    const answer = call('hello', {
      protocol: PROTOCOL,
      taskId: this.taskId ?? undefined,
      documentId: this.#documentId,
      subframe: inSubframe() || undefined,
      sceneKey: this.#sceneKey,
    });
    if (answer?.accepted === false) {
      this.#refused = true;
      this.#warn(`the app refused a view, which recovers but does not report: ${answer.detail ?? answer.reason}`);
    }
    if (!answer?.accepted || ![answer.pageEpoch, answer.contextEpoch].every(Number.isSafeInteger)) return undefined;
    this.taskId ??= answer.taskId;
    this.#address = { taskId: this.taskId, pageEpoch: answer.pageEpoch };
    return answer;
  }

  report({ epoch, callbackEpoch, detail, ...change }: Change, fields: ReportFields): void {
    if (!this.#address) this.#epochOffset = (this.hello()?.contextEpoch ?? epoch) - epoch;
    if (!this.#address) return;
    const report = {
      ...change,
      ...fields,
      ...this.#address,
      contextEpoch: epoch + this.#epochOffset,
      callbackEpoch: callbackEpoch === undefined ? undefined : Math.max(0, callbackEpoch + this.#epochOffset),
      detail: detail?.slice(0, DETAIL_MAX_CHARS),
      uncovered: fields.uncovered?.slice(0, DETAIL_MAX_CHARS),
    };
    const answer = call('report', report);
    // An id or a message that the authority will not take must not keep it from hearing of the state.
    if (answer?.accepted === false && ['bad-field', 'bad-text', 'bad-json', 'too-large'].includes(answer.reason)) {
      this.#warn(`a report was refused: ${answer.detail ?? answer.reason}`);
      call('report', { ...report, selected: null, detail: undefined, uncovered: undefined });
    }
  }

  checkpoint(visual: Partial<Checkpoint>): void {
    if (!this.#address) return;
    const checkpoint = { ...visual, ...this.#address };
    if (new TextEncoder().encode(JSON.stringify({ ...visual, poster: undefined })).length > STATE_MAX_BYTES) {
      this.#warn('state.save() gave more than 16 KiB, so the checkpoint holds only camera and selection');
      checkpoint.state = undefined;
    }
    const answer = call('checkpoint', checkpoint);
    if (answer?.accepted === false) this.#warn(`a checkpoint was refused: ${answer.detail ?? answer.reason}`);
  }

  #warn(text: string): void {
    if (!this.#warned.has(text)) console.warn(`SceneRevive: ${text}`);
    this.#warned.add(text);
  }
}

function call<Method extends keyof Calls>(method: Method, message: Calls[Method][0]): Calls[Method][1] | undefined {
  try {
    const bridge = (callingWindow() as { RecoveryBridge?: Record<Method, (json: string) => string> }).RecoveryBridge;
    return bridge && JSON.parse(bridge[method](JSON.stringify(message)));
  } catch {
    return undefined;
  }
}

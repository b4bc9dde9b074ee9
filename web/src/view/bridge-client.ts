import {
  type Answer,
  CAMERA_MAX_BYTES,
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
const MAX_BYTES = { camera: CAMERA_MAX_BYTES, state: STATE_MAX_BYTES };

type Part = keyof typeof MAX_BYTES;

interface Calls {
  hello: [Hello, HelloAnswer];
  report: [Report, Answer];
  checkpoint: [CheckpointCall, Answer];
}

type ReportFields = Pick<
  Report,
  'selected' | 'lateDrops' | 'quality' | 'resources' | 'leakDelta' | 'injected' | 'uncovered' | 'area' | 'renderer'
>;

/** One view's connection to the authority. The bridge may be missing, throw or give bad answers, and the view carries on. */
export class BridgeClient {
  readonly #documentId: string;
  readonly #sceneKey: string | undefined;
  readonly #warned = new Set<string>();
  #address: Pick<Welcome, 'taskId' | 'pageEpoch'> | undefined;
  #refused = false;
  /** What the authority last took. */
  #saved: Pick<Checkpoint, Part> | undefined;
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
    this.#saved = { camera: answer.checkpoint?.camera, state: answer.checkpoint?.state };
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
      detail: cut(detail),
      uncovered: cut(fields.uncovered),
    };
    const answer = call('report', report);
    // An id or a message that the authority will not take must not keep it from hearing of the state.
    if (answer?.accepted === false && ['bad-field', 'bad-text', 'bad-json', 'too-large'].includes(answer.reason)) {
      this.#warn(`a report was refused: ${answer.detail ?? answer.reason}`);
      call('report', { ...report, selected: null, detail: undefined, uncovered: undefined });
    }
  }

  checkpoint(visual: Partial<CheckpointCall>): void {
    if (!this.#address) return;
    const checkpoint = { ...visual, ...this.#address, unsaved: cut(visual.unsaved) };
    const keepLast = (part: Part, why: string): void => {
      this.#warn(`${part}.save() gave too much, so the checkpoint keeps the last ${part} that fitted`);
      checkpoint[part] = this.#saved?.[part];
      checkpoint.unsaved = why;
    };
    for (const [part, max] of Object.entries(MAX_BYTES) as [Part, number][]) {
      const bytes = new TextEncoder().encode(JSON.stringify(visual[part])).length;
      if (bytes > max) keepLast(part, `${part} has ${bytes} bytes, and the limit is ${max}`);
    }
    let answer = call('checkpoint', checkpoint);
    if (answer?.accepted === false && answer.reason === 'too-deep') {
      keepLast('state', `state is ${answer.detail}`);
      answer = call('checkpoint', checkpoint);
    }
    if (answer?.accepted === false) this.#warn(`a checkpoint was refused: ${answer.detail ?? answer.reason}`);
    else this.#saved = { camera: checkpoint.camera, state: checkpoint.state };
  }

  #warn(text: string): void {
    if (!this.#warned.has(text)) console.warn(`SceneRevive: ${text}`);
    this.#warned.add(text);
  }
}

/** The authority refuses half of a surrogate pair, which a cut may leave. */
function cut(text: string | undefined): string | undefined {
  return text?.slice(0, DETAIL_MAX_CHARS).replace(/[\ud800-\udfff]/gu, '');
}

function call<Method extends keyof Calls>(method: Method, message: Calls[Method][0]): Calls[Method][1] | undefined {
  try {
    const bridge = (callingWindow() as { RecoveryBridge?: Record<Method, (json: string) => string> }).RecoveryBridge;
    return bridge && JSON.parse(bridge[method](JSON.stringify(message)));
  } catch {
    return undefined;
  }
}

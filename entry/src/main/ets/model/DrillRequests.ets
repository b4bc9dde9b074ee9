import { Want } from '@kit.AbilityKit';

/** As given: the page's drill checks the values, and logs what is wrong with them. */
export interface DrillRequest {
  rounds: number;
  faults: string;
  seed: number;
}

export const DEFAULT_DRILL: DrillRequest = {
  rounds: 30,
  faults: 'lose-in-parse,lose-in-upload,lose-in-select',
  seed: 1
};

/** Holds the drill that `aa start` asked for until the page can take it. */
class DrillRequests {
  onRequest?: () => void;
  private pending?: DrillRequest;
  private leave: boolean = false;

  submit(want: Want): void {
    const parameters = want.parameters;
    if (parameters === undefined) {
      return;
    }
    this.leave = parameters.drillLeave === true;
    if (parameters.drillRounds !== undefined) {
      this.pending = {
        rounds: Number(parameters.drillRounds),
        faults: String(parameters.drillFaults ?? DEFAULT_DRILL.faults),
        seed: Number(parameters.drillSeed ?? DEFAULT_DRILL.seed)
      };
    }
    this.onRequest?.();
  }

  /** A drill ends by releasing the page, which the Back key need not do: it may only hide the app. */
  takeLeave(): boolean {
    const leave = this.leave;
    this.leave = false;
    return leave;
  }

  take(): DrillRequest | undefined {
    const request = this.pending;
    this.pending = undefined;
    return request;
  }
}

export const drillRequests: DrillRequests = new DrillRequests();

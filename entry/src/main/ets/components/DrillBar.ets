import { isUnderWay } from '../model/DebugDrill';
import type { DrillProgress } from '../model/DebugDrill';

/** The round that a drill is in, and then its verdict. */
@Component
export struct DrillBar {
  @Require @Prop progress: DrillProgress;

  build() {
    Text(this.text())
      .id('drill-status')
      .fontSize(14)
      .fontWeight(FontWeight.Bold)
      .fontColor($r('app.color.background'))
      .backgroundColor(this.colour())
      .textAlign(TextAlign.Center)
      .padding(4)
      .width('100%')
  }

  private text(): Resource {
    const rounds = this.progress.rounds;
    const played = this.progress.played;
    const failed = this.progress.failed;
    const round = Math.min(played + 1, rounds);
    switch (this.progress.phase) {
      case 'running':
        return failed > 0 ? $r('app.string.drill_round_failed', round, rounds, failed) :
          $r('app.string.drill_round', round, rounds);
      case 'stopping':
        return $r('app.string.drill_stopping', round, rounds);
      case 'aborted':
        return $r('app.string.drill_aborted', round, rounds);
      case 'refused':
        return $r('app.string.drill_refused');
      default:
        if (failed > 0) {
          return $r('app.string.drill_failed', failed, played);
        }
        return played < rounds ? $r('app.string.drill_stopped', played, rounds) :
          $r('app.string.drill_passed', played, rounds);
    }
  }

  private colour(): Resource {
    if (this.progress.failed > 0 || (!isUnderWay(this.progress) && this.progress.phase !== 'ended')) {
      return $r('app.color.bad');
    }
    return this.progress.played === this.progress.rounds ? $r('app.color.good') : $r('app.color.busy');
  }
}

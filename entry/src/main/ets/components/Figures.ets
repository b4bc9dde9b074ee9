import type { ViewModel } from 'scenerevive';

const UNKNOWN = '–';

function count(value: number | undefined): string {
  return value?.toString() ?? UNKNOWN;
}

@Component
struct Figure {
  label: ResourceStr = '';
  @Prop value: string = '';
  @Prop alarming: boolean = false;

  build() {
    Column({ space: 1 }) {
      Text(this.label)
        .fontSize(10)
        .fontColor($r('app.color.muted'))
      Text(this.value)
        .fontSize(14)
        .fontWeight(FontWeight.Medium)
        .fontColor(this.alarming ? $r('app.color.bad') : $r('app.color.text'))
        .maxLines(1)
        .textOverflow({ overflow: TextOverflow.Ellipsis })
    }
    .alignItems(HorizontalAlign.Start)
    .layoutWeight(1)
  }
}

/** What the view holds, and how its last recovery went. */
@Component
export struct Figures {
  @Require @Prop view: ViewModel;
  /** Of the last recovery. A page that has died cannot time its own return. */
  @Prop outageMs: number | undefined = undefined;

  build() {
    Column({ space: 8 }) {
      Row() {
        Figure({ label: $r('app.string.objects'), value: count(this.view.resources?.objects) })
        Figure({ label: $r('app.string.materials'), value: count(this.view.resources?.materials) })
        Figure({ label: $r('app.string.textures'), value: count(this.view.resources?.textures) })
        Figure({ label: $r('app.string.targets'), value: count(this.view.resources?.targets) })
        Figure({ label: $r('app.string.replayable'), value: this.megabytes() })
      }
      .width('100%')

      Row() {
        Figure({ label: $r('app.string.epoch'), value: count(this.view.contextEpoch) })
        Figure({ label: $r('app.string.restore_time'), value: this.restoreTime() })
        Figure({ label: $r('app.string.late_drops'), value: count(this.view.lateDrops) })
        Figure({ label: $r('app.string.leaks'), value: count(this.view.leakDelta), alarming: this.leaks() })
        Figure({ label: $r('app.string.selected'), value: this.view.selected ?? UNKNOWN })
      }
      .width('100%')
    }
    .padding({ top: 10, right: 12, bottom: 10, left: 12 })
    .width('100%')
  }

  private leaks(): boolean {
    return (this.view.leakDelta ?? 0) > 0;
  }

  private megabytes(): string {
    const bytes = this.view.resources?.bytes;
    return bytes === undefined ? UNKNOWN : `${(bytes / 1e6).toFixed(1)} MB`;
  }

  private restoreTime(): string {
    const ms = this.view.restoreMs ?? this.outageMs;
    return ms === undefined ? UNKNOWN : `${Math.round(ms)} ms`;
  }
}

import type { TrailEntry } from 'scenerevive';

/** The local time of day, as HiLog prints it. */
function clock(timeMs: number): string {
  const offsetMs = new Date(timeMs).getTimezoneOffset() * 60000;
  return new Date(timeMs - offsetMs).toISOString().slice(11, 23);
}

const FAILURES: string[] = [
  'FAILED', 'PAGE_DIED', 'DOWN', 'GAVE_UP', 'NO_VIEW', 'STUCK', 'LEAK', 'UNCOVERED', 'REJECT', 'STORE_ERROR',
  'MISSING_HOOK'
];
/** A commit that leaked, and a drill's round that failed or was cut short. */
const FAILED_CHECK = new RegExp(' leakDelta=[1-9]| name=DRILL_ABORTED | name=DRILL .* ok:false');

function isFailure(entry: TrailEntry): boolean {
  return FAILURES.includes(entry.name) || FAILED_CHECK.test(entry.line);
}

function lineColour(entry: TrailEntry): Resource {
  if (isFailure(entry)) {
    return $r('app.color.bad');
  }
  switch (entry.name) {
    case 'READY':
      return $r('app.color.good');
    case 'LOST':
    case 'BLOCKED':
    case 'DROP_STALE':
    case 'RELOAD':
      return $r('app.color.busy');
    default:
      return $r('app.color.text');
  }
}

/** The trail, word for word as in HiLog. No line is cut short, and the newest stays in sight until the reader scrolls. */
@Component
export struct TrailList {
  @Require @Prop entries: TrailEntry[];
  /** What a reader who has scrolled back sees. New lines would push old ones out, and so move the text. */
  @State held: TrailEntry[] | undefined = undefined;
  private scroller: Scroller = new Scroller();

  build() {
    Column() {
      Scroll(this.scroller) {
        Column({ space: 3 }) {
          ForEach(this.held ?? this.entries, (entry: TrailEntry) => {
            this.line(entry)
          }, (entry: TrailEntry) => `${entry.seq}`)
        }
        .padding(8)
        .width('100%')
        .onAreaChange(() => {
          if (this.held === undefined) {
            this.scroller.scrollEdge(Edge.Bottom);
          }
        })
      }
      .align(Alignment.Bottom)
      .width('100%')
      .layoutWeight(1)
      .onScrollStart(() => {
        this.held = this.held ?? this.entries;
      })
      .onScrollStop(() => {
        if (this.scroller.isAtEnd()) {
          this.follow();
        }
      })

      // It keeps its place while it is not offered, so that the lines above it do not move.
      Button(this.held === undefined ? $r('app.string.trail_live') : $r('app.string.trail_paused'))
        .id('follow-trail')
        .fontSize(10)
        .enabled(this.held !== undefined)
        .backgroundColor($r('app.color.panel'))
        .height(20)
        .width('100%')
        .onClick(() => this.follow())
    }
    .backgroundColor($r('app.color.panel'))
    .width('100%')
    .height('100%')
  }

  @Builder
  line(entry: TrailEntry) {
    Row({ space: 6 }) {
      Text(clock(entry.timeMs))
        .fontSize(10)
        .fontFamily('monospace')
        .fontColor($r('app.color.muted'))
      Text(entry.line)
        .id(`trail-${entry.seq}`)
        .fontSize(10)
        .fontFamily('monospace')
        .fontWeight(isFailure(entry) ? FontWeight.Bold : FontWeight.Normal)
        .fontColor(lineColour(entry))
        .layoutWeight(1)
    }
    .alignItems(VerticalAlign.Top)
    .backgroundColor(isFailure(entry) ? $r('app.color.bad_panel') : $r('app.color.panel'))
    .width('100%')
  }

  private follow(): void {
    if (!this.scroller.isAtEnd()) {
      this.scroller.scrollEdge(Edge.Bottom);
    }
    this.held = undefined;
  }
}

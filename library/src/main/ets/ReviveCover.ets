import type { Area, Cause, Cover, ViewModel } from 'libscenerevive.so';
import { RevivePage } from './RevivePage';

function headline(cover: Cover, cause: Cause | undefined): Resource {
  if (cover !== 'failed') {
    return cover === 'held' ? $r('app.string.scenerevive_held') : $r('app.string.scenerevive_recovering');
  }
  switch (cause) {
    case 'webgl-unavailable':
    case 'no-context':
    case 'poorer-context':
    case 'software-renderer':
      return $r('app.string.scenerevive_failed_graphics');
    case 'load-error':
    case 'asset-unavailable':
    case 'asset-changed':
      return $r('app.string.scenerevive_failed_load');
    default:
      return $r('app.string.scenerevive_failed');
  }
}

function percent(fraction: number): string {
  return `${(fraction * 100).toFixed(3)}%`;
}

const WHOLE: Area = { x: 0, y: 0, width: 1, height: 1 };

/** Stands where a page's view was while it cannot draw: the poster, plain words and Retry. Else it has no size. */
@Component
export struct ReviveCover {
  page?: RevivePage;
  @State private cover: Cover = 'none';
  @State private cause: Cause | undefined = undefined;
  @State private poster: string = '';
  @State private posterArea: Area | undefined = undefined;
  @State private messageArea: Area | undefined = undefined;
  @State private hasBackdrop: boolean = false;
  private stopObserving?: () => void;

  aboutToAppear(): void {
    this.stopObserving = this.page?.observe((view: ViewModel, poster: string) => {
      this.cover = view.cover;
      this.cause = view.cause;
      this.poster = poster;
      this.posterArea = view.posterArea;
      this.messageArea = view.messageArea;
      this.hasBackdrop = view.hasBackdrop;
    });
  }

  aboutToDisappear(): void {
    this.stopObserving?.();
  }

  build() {
    if (this.cover !== 'none') {
      Stack() {
        if (this.hasBackdrop) {
          Stack()
            .id('scenerevive-backdrop')
            .backgroundColor($r('app.color.scenerevive_backdrop'))
            .width('100%')
            .height('100%')
        }
        if (this.poster !== '') {
          // Decoded in the frame that shows it, so that what lies under it never flashes.
          Image(this.poster)
            .id('scenerevive-poster')
            .syncLoad(true)
            .draggable(false)
            .objectFit(this.posterArea === undefined ? ImageFit.Contain : ImageFit.Cover)
            .position({ x: percent((this.posterArea ?? WHOLE).x), y: percent((this.posterArea ?? WHOLE).y) })
            .width(percent((this.posterArea ?? WHOLE).width))
            .height(percent((this.posterArea ?? WHOLE).height))
        }
        if (this.messageArea !== undefined) {
          Column() {
            this.message()
          }
          .justifyContent(this.cover === 'failed' || this.poster === '' ? FlexAlign.Center : FlexAlign.End)
          .padding(12)
          .hitTestBehavior(HitTestMode.None)
          .position({ x: percent((this.messageArea ?? WHOLE).x), y: percent((this.messageArea ?? WHOLE).y) })
          .width(percent((this.messageArea ?? WHOLE).width))
          .height(percent((this.messageArea ?? WHOLE).height))
        }
      }
      .id('scenerevive-cover')
      // The rest of the page can be used while its view comes back.
      .hitTestBehavior(HitTestMode.None)
      .clip(true)
      .width('100%')
      .height('100%')
    }
  }

  @Builder
  message() {
    Column({ space: 8 }) {
      Text(headline(this.cover, this.cause))
        .fontSize(this.cover === 'failed' ? 16 : 12)
        .fontColor($r('app.color.scenerevive_text'))
        .textAlign(TextAlign.Center)
      if (this.cover === 'failed') {
        Button($r('app.string.scenerevive_retry'))
          .id('scenerevive-retry')
          .onClick(() => this.page?.retry())
      }
    }
    .padding(this.cover === 'failed' ? 16 : 6)
    .borderRadius(12)
    .backgroundColor($r('app.color.scenerevive_panel'))
  }
}

/** ArkUI's `Scroller`. Of a Scroll's position it knows only whether that is the end. */
export class Scroller {
  atEnd = true;

  isAtEnd(): boolean {
    return this.atEnd;
  }

  scrollEdge(edge: string): void {
    this.atEnd = edge === 'bottom';
  }
}

// ArkUI's globals, as far as our `.ets` files use them. `npm run lint:arkts -- --sdk DIR` compares them with an SDK's.

declare const Entry: ClassDecorator;
declare const ComponentV2: ClassDecorator;
declare const Local: PropertyDecorator;
declare const Watch: (method: string) => PropertyDecorator;
declare const Component: ClassDecorator;
declare const Builder: MethodDecorator;
declare const State: PropertyDecorator;
declare const Prop: PropertyDecorator;
declare const Require: PropertyDecorator;

declare interface Resource {
  readonly id: number;
}
declare type ResourceStr = string | Resource;
declare type ResourceColor = string | number | Resource;
declare type Length = string | number | Resource;
declare function $r(name: string, ...values: (string | number)[]): Resource;
declare function $rawfile(path: string): Resource;
declare function getContext(component?: object): import('@kit.AbilityKit').common.Context;
declare function setTimeout(handler: () => void, delayMs?: number): number;
declare function clearTimeout(timer?: number): void;

declare enum Alignment {
  Bottom,
}
declare enum Edge {
  Bottom,
}
declare enum FlexAlign {
  Center,
  End,
}
declare enum FontWeight {
  Normal,
  Medium,
  Bold,
}
declare enum HorizontalAlign {
  Start,
}
declare enum VerticalAlign {
  Top,
}
declare enum ImageFit {
  Contain,
  Cover,
}
declare enum HitTestMode {
  None,
}
declare enum TextAlign {
  Center,
}
declare enum TextOverflow {
  Ellipsis,
}

declare class CommonMethod<T> {
  id(value: string): T;
  width(value: Length): T;
  height(value: Length): T;
  layoutWeight(value: number): T;
  padding(value: Length | { top?: Length; right?: Length; bottom?: Length; left?: Length }): T;
  align(value: Alignment): T;
  borderRadius(value: Length): T;
  backgroundColor(value: ResourceColor): T;
  position(value: { x: Length; y: Length }): T;
  clip(value: boolean): T;
  hitTestBehavior(value: HitTestMode): T;
  enabled(value: boolean): T;
  onClick(handler: () => void): T;
  onAreaChange(handler: () => void): T;
  onVisibleAreaChange(ratios: number[], handler: (growing: boolean, ratio: number) => void): T;
}
declare class CommonAttribute extends CommonMethod<CommonAttribute> {}

declare class CustomComponent extends CommonAttribute {
  build(): void;
  aboutToAppear?(): void;
  aboutToDisappear?(): void;
  onPageShow?(): void;
  onPageHide?(): void;
}

declare const ForEach: <Item>(items: Item[], build: (item: Item) => void, key?: (item: Item) => string) => void;

declare class ButtonAttribute extends CommonMethod<ButtonAttribute> {
  fontSize(value: Length): ButtonAttribute;
}
declare const Button: (label: ResourceStr) => ButtonAttribute;
declare const ButtonInstance: ButtonAttribute;

declare class ColumnAttribute extends CommonMethod<ColumnAttribute> {
  alignItems(value: HorizontalAlign): ColumnAttribute;
  justifyContent(value: FlexAlign): ColumnAttribute;
}
declare const Column: (options?: { space?: number }) => ColumnAttribute;
declare const ColumnInstance: ColumnAttribute;

declare class ImageAttribute extends CommonMethod<ImageAttribute> {
  objectFit(value: ImageFit): ImageAttribute;
  syncLoad(value: boolean): ImageAttribute;
  draggable(value: boolean): ImageAttribute;
}
declare const Image: (src: ResourceStr) => ImageAttribute;
declare const ImageInstance: ImageAttribute;

declare class RowAttribute extends CommonMethod<RowAttribute> {
  alignItems(value: VerticalAlign): RowAttribute;
}
declare const Row: (options?: { space?: number }) => RowAttribute;
declare const RowInstance: RowAttribute;

declare class Scroller {
  scrollEdge(edge: Edge): void;
  isAtEnd(): boolean;
}
declare class ScrollAttribute extends CommonMethod<ScrollAttribute> {
  onScrollStart(handler: () => void): ScrollAttribute;
  onScrollStop(handler: () => void): ScrollAttribute;
}
declare const Scroll: (scroller?: Scroller) => ScrollAttribute;
declare const ScrollInstance: ScrollAttribute;

declare class StackAttribute extends CommonMethod<StackAttribute> {}
declare const Stack: () => StackAttribute;
declare const StackInstance: StackAttribute;

declare class TextAttribute extends CommonMethod<TextAttribute> {
  fontColor(value: ResourceStr): TextAttribute;
  fontFamily(value: string): TextAttribute;
  fontSize(value: Length): TextAttribute;
  fontWeight(value: FontWeight): TextAttribute;
  maxLines(value: number): TextAttribute;
  textAlign(value: TextAlign): TextAttribute;
  textOverflow(value: { overflow: TextOverflow }): TextAttribute;
}
declare const Text: (content: ResourceStr) => TextAttribute;
declare const TextInstance: TextAttribute;

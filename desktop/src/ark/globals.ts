// What ArkUI gives every `.ets` file without an import.
import { RenderExitReason } from './engine.ts';
import { type Props, Screen, type StructDefinition } from './screen.ts';
import { Scroller } from './scroller.ts';
import { BUILT_IN_COMPONENTS } from './syntax.ts';
import { WebResourceResponse } from './web-response.ts';

export type StructFactory = (props?: Props) => object;

/** A value that is drawn is the CSS that draws it. */
const ENUMS = {
  Alignment: { Top: 'start', Center: 'center', Bottom: 'end' },
  Edge: { Top: 'top', Bottom: 'bottom' },
  FlexAlign: { Start: 'flex-start', Center: 'center', End: 'flex-end', SpaceBetween: 'space-between' },
  FontWeight: { Normal: 400, Medium: 500, Bold: 700 },
  HorizontalAlign: { Start: 'flex-start', Center: 'center', End: 'flex-end' },
  VerticalAlign: { Top: 'flex-start', Center: 'center', Bottom: 'flex-end' },
  HitTestMode: { None: 'none' },
  ImageFit: { Contain: 'contain', Cover: 'cover' },
  MixedMode: { All: 0, Compatible: 1, None: 2 },
  WebDarkMode: { Off: 0, On: 1, Auto: 2 },
  TextAlign: { Start: 'start', Center: 'center', End: 'end' },
  TextOverflow: { Ellipsis: 'ellipsis' },
};

/** `structs` collects every struct that the code defines, exported or not. */
export function arkUiGlobals(
  structs: Map<string, StructFactory>,
  readRawfile: (name: string) => Buffer,
): Record<string, unknown> {
  const components = BUILT_IN_COMPONENTS.map((type) => [
    type,
    (...args: unknown[]): object => Screen.current.recordComponent(type, args),
  ]);
  return {
    ...Object.fromEntries(components),
    ...ENUMS,
    ForEach: (...args: Parameters<Screen['recordForEach']>): void => Screen.current.recordForEach(...args),
    RenderExitReason,
    Scroller,
    WebResourceResponse,
    $r: (name: string, ...args: unknown[]) => ({ params: [name, ...args] }),
    $rawfile: (name: string) => ({ read: (): Buffer => readRawfile(name) }),
    defineStruct(name: string, create: StructDefinition['create'], fields: StructDefinition['fields']): StructFactory {
      const factory: StructFactory = (props = {}) => Screen.current.recordStruct({ name, create, fields }, props);
      structs.set(name, factory);
      return factory;
    },
  };
}

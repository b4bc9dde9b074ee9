// Draws a recorded ArkUI tree with CSS. One vp is one CSS pixel.
import type { Resources } from './resources.ts';
import type { Scroller } from './scroller.ts';
import type { UiNode } from './tree.ts';

type Style = Record<string, string | number>;

// In ArkUI a child takes touches even if its parent does not.
const BOX: Style = {
  'pointer-events': 'auto',
  'box-sizing': 'border-box',
  'min-width': 0,
  'min-height': 0,
  'flex-shrink': 0,
};
const TEXT: Style = { ...BOX, font: '16px/1.3 system-ui, sans-serif', 'overflow-wrap': 'anywhere' };
const BASE_STYLES: Record<string, Style> = {
  Column: { ...BOX, display: 'flex', 'flex-direction': 'column', 'align-items': 'center' },
  Row: { ...BOX, display: 'flex', 'align-items': 'center' },
  Stack: { ...BOX, display: 'grid', 'grid-template': 'minmax(0, 1fr) / minmax(0, 1fr)', 'place-items': 'center' },
  Scroll: { ...BOX, display: 'flex', 'flex-direction': 'column-reverse', overflow: 'auto', 'scrollbar-width': 'thin' },
  Text: TEXT,
  Button: {
    ...TEXT,
    height: '40px',
    padding: '0 16px',
    border: 0,
    'border-radius': '20px',
    color: '#fff',
    background: '#0a59f7',
    cursor: 'pointer',
  },
  Image: BOX,
  Web: { ...BOX, width: '100%', height: '100%' },
};

function length(value: unknown): string {
  return typeof value === 'number' ? `${value}px` : String(value ?? 0);
}

function edges(value: unknown): string {
  if (typeof value !== 'object') return length(value);
  const { top, right, bottom, left } = value as Record<string, unknown>;
  return [top, right, bottom, left].map(length).join(' ');
}

/** ArkUI puts alpha first, and CSS last. */
function colour(text: string): string {
  return text.replace(/^#(\w{2})(\w{6})$/, '#$2$1');
}

const ATTRIBUTE_STYLES: Record<string, (value: unknown, resources: Resources) => Style> = {
  width: (value) => ({ width: length(value) }),
  height: (value) => ({ height: length(value) }),
  layoutWeight: (value) => ({ flex: `${value} 1 0` }),
  padding: (value) => ({ padding: edges(value) }),
  margin: (value) => ({ margin: edges(value) }),
  borderRadius: (value) => ({ 'border-radius': length(value) }),
  backgroundColor: (value, resources) => ({ background: colour(resources.resolve(value)) }),
  fontColor: (value, resources) => ({ color: colour(resources.resolve(value)) }),
  fontSize: (value) => ({ 'font-size': length(value) }),
  fontWeight: (value) => ({ 'font-weight': String(value) }),
  fontFamily: (value) => ({ 'font-family': String(value) }),
  textAlign: (value) => ({ 'text-align': String(value) }),
  maxLines: (value): Style => ({
    display: '-webkit-box',
    '-webkit-box-orient': 'vertical',
    '-webkit-line-clamp': Number(value),
    overflow: 'hidden',
  }),
  justifyContent: (value) => ({ 'justify-content': String(value) }),
  alignItems: (value) => ({ 'align-items': String(value) }),
  position: (value) => {
    const { x, y } = value as Record<string, unknown>;
    return { position: 'absolute', left: length(x), top: length(y) };
  },
  clip: (value) => ({ overflow: value ? 'hidden' : 'visible' }),
  hitTestBehavior: (value) => ({ 'pointer-events': String(value) }),
  objectFit: (value) => ({ 'object-fit': String(value) }),
  enabled: (value) => ({ opacity: value ? 1 : 0.4 }),
};

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function textOf(node: UiNode, resources: Resources): string {
  return resources.resolve(node.args[0]);
}

export function renderHtml(root: UiNode, resources: Resources, webId: (node: UiNode) => number): string {
  const render = (node: UiNode, inherited: Style): string => {
    const base = BASE_STYLES[node.type];
    // A struct or a ForEach has no box of its own, unless it was given attributes.
    if (!base && node.attributes.size === 0) return node.children.map((child) => render(child, inherited)).join('');

    const style: Style = { ...(base ?? BASE_STYLES.Stack), position: 'relative', ...inherited };
    const space = (node.args[0] as { space?: number } | undefined)?.space;
    if (space) style.gap = length(space);
    for (const [name, [value]] of node.attributes) Object.assign(style, ATTRIBUTE_STYLES[name]?.(value, resources));

    const attributes: Record<string, unknown> = {
      style: Object.entries(style)
        .map((entry) => entry.join(':'))
        .join(';'),
      id: node.attributes.get('id')?.[0],
      'data-click': node.attributes.has('onClick') ? node.key : undefined,
      'aria-disabled': node.attributes.get('enabled')?.[0] === false || undefined,
      'data-scroll': node.type === 'Scroll' ? node.key : undefined,
      'data-at-end': node.type === 'Scroll' ? (node.args[0] as Scroller | undefined)?.atEnd : undefined,
      'data-web': node.type === 'Web' ? webId(node) : undefined,
      src: node.type === 'Image' ? node.args[0] : undefined,
    };
    const tag = { Button: 'button', Image: 'img' }[node.type] ?? 'div';
    const opening = Object.entries(attributes)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => ` ${name}="${escapeHtml(String(value))}"`)
      .join('');
    if (tag === 'img') return `<img${opening}>`;

    const layered: Style = style.display === 'grid' ? { 'grid-area': '1/1' } : {};
    const content =
      node.type === 'Text' || node.type === 'Button'
        ? escapeHtml(textOf(node, resources))
        : node.children.map((child) => render(child, layered)).join('');
    return `<${tag}${opening}>${content}</${tag}>`;
  };
  return render(root, { width: '100%', height: '100%' });
}

import ts from 'ohos-typescript';
import type { Field } from './screen.ts';
import { ETS_SYNTAX } from './syntax.ts';

interface Edit {
  start: number;
  end: number;
  text: string;
}

const FIELD_DECORATORS = ['State', 'Prop', 'Local'];
const KNOWN_DECORATORS = [...FIELD_DECORATORS, 'Entry', 'Component', 'ComponentV2', 'Watch', 'Builder', 'Require'];

/**
 * Turns ArkUI's syntax into TypeScript, keeping every line where it is: a struct becomes a class given to
 * `defineStruct`, and a component's body becomes a `.children()` call.
 */
export function lowerEts(path: string, text: string): string {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.ES2021, true, ts.ScriptKind.ETS, { ets: ETS_SYNTAX });
  const edits: Edit[] = [];
  const insert = (at: number, inserted: string): void => void edits.push({ start: at, end: at, text: inserted });

  const visit = (node: ts.Node): void => {
    if (ts.isStructDeclaration(node)) {
      const exported = node.modifiers?.some((modifier) => modifier.kind === ts.SyntaxKind.ExportKeyword);
      const name = node.name as ts.Identifier;
      const lineBreaks = text.slice(node.getStart(), name.end).replace(/[^\n]/g, '');
      const head = `${exported ? 'export ' : ''}const ${name.text} = defineStruct('${name.text}', class`;
      edits.push({ start: node.getStart(), end: name.end, text: lineBreaks + head });
      insert(node.end, `, ${JSON.stringify(decoratedFields(node))});`);
      node.members.forEach(visit);
      return;
    }
    if (ts.isDecorator(node)) {
      if (!KNOWN_DECORATORS.includes(nameOf(node))) {
        throw new Error(`${path}: the desktop host has no stand-in for ${node.getText()}`);
      }
      edits.push({ start: node.getStart(), end: node.end, text: '' });
      return;
    }
    if (ts.isEtsComponentExpression(node) && node.body) {
      insert(node.body.getStart(), '.children(() => ');
      insert(node.body.end, ')');
    }
    ts.forEachChild(node, visit);
  };
  visit(file);

  return edits
    .sort((a, b) => b.start - a.start)
    .reduce((lowered, edit) => lowered.slice(0, edit.start) + edit.text + lowered.slice(edit.end), text);
}

function nameOf({ expression }: ts.Decorator): string {
  return (ts.isCallExpression(expression) ? expression.expression : expression).getText();
}

function decoratedFields(struct: ts.StructDeclaration): Record<string, Field> {
  const fields: Record<string, Field> = {};
  for (const member of struct.members.filter(ts.isPropertyDeclaration)) {
    const decorators = ts.getDecorators(member) ?? [];
    const decorator = decorators.map(nameOf).find((name) => FIELD_DECORATORS.includes(name));
    const watch = decorators.find((found) => nameOf(found) === 'Watch')?.expression as ts.CallExpression | undefined;
    if (decorator) fields[member.name.getText()] = { decorator, watcher: watch?.arguments[0].getText().slice(1, -1) };
  }
  return fields;
}

// Compares our stubs with an SDK's declarations. That the types fit is shown by checking the same code against both.
import ts from 'ohos-typescript';
import { arkProgram, PLATFORM_STUBS } from './program.ts';

export interface Agreement {
  compared: number;
  findings: string[];
}

/** Deprecated, with a successor that is asynchronous where an answer is needed at once. */
const STILL_NEEDED = ['createModuleContext'];

/** What can follow a dot: a module's or an enum's exports, a class's statics, and its own and inherited members. */
function membersOf(checker: ts.TypeChecker, symbol: ts.Symbol): Map<string, ts.Symbol> {
  const isType = symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias);
  const declared = isType ? checker.getDeclaredTypeOfSymbol(symbol) : undefined;
  const members = [
    ...(symbol.exports ? checker.getExportsOfModule(symbol) : []),
    ...(declared && !declared.isUnion() ? checker.getPropertiesOfType(declared) : []),
  ];
  return new Map(members.filter(({ name }) => name !== 'prototype').map((member) => [member.name, member]));
}

function arities(checker: ts.TypeChecker, symbol: ts.Symbol): { least: number; most: number }[] {
  if (!symbol.valueDeclaration) return [];
  const type = checker.getTypeOfSymbolAtLocation(symbol, symbol.valueDeclaration);
  return type
    .getNonNullableType()
    .getCallSignatures()
    .map((signature) => {
      const parameters = signature.parameters.map(
        ({ valueDeclaration }) => valueDeclaration as ts.ParameterDeclaration,
      );
      const required = parameters.filter((parameter) => !parameter.questionToken && !parameter.dotDotDotToken);
      return { least: required.length, most: parameters.length };
    });
}

/** Each stub must exist in the SDK, be public and current, take as many arguments, and have the same explicit value. */
export function compareStubs(files: string[], sdk: string): Agreement {
  const [stubProgram, sdkProgram] = [arkProgram([]).getProgram(), arkProgram(files, sdk).getProgram()];
  const [stubs, real] = [stubProgram.getTypeChecker(), sdkProgram.getTypeChecker()];
  const agreement: Agreement = { compared: 0, findings: [] };

  const compare = (name: string, ours: ts.Symbol, found: ts.Symbol | undefined): void => {
    const differs = (how: string): void => void agreement.findings.push(`The stub of ${name} ${how}`);
    agreement.compared++;
    if (!found) {
      differs('is not in the SDK');
      return;
    }
    const theirs = found.flags & ts.SymbolFlags.Alias ? real.getAliasedSymbol(found) : found;
    const isBarred = (node: ts.Node): boolean =>
      ts.getJSDocTags(node).some(({ tagName }) => ['deprecated', 'systemapi'].includes(tagName.text));
    if (theirs.declarations?.every(isBarred) && !STILL_NEEDED.includes(ours.name)) {
      differs('is deprecated, or for system apps');
    }

    for (const { least, most } of arities(stubs, ours)) {
      if (!arities(real, theirs).some((sdkCall) => sdkCall.least <= least && most <= sdkCall.most)) {
        differs('takes another number of arguments');
      }
    }
    const declaration = ours.valueDeclaration;
    if (declaration && ts.isEnumMember(declaration) && declaration.initializer) {
      const value = real.getConstantValue(theirs.valueDeclaration as ts.EnumMember);
      // An SDK leaves most values implicit, and they are then the members' positions.
      const member = theirs.valueDeclaration as ts.EnumMember;
      if (stubs.getConstantValue(declaration) !== (value ?? member.parent.members.indexOf(member))) {
        differs('has another value');
      }
    }
    const sdkMembers = membersOf(real, theirs);
    for (const [key, member] of membersOf(stubs, ours)) compare(`${name}.${key}`, member, sdkMembers.get(key));
  };

  const everything = ts.SymbolFlags.Value | ts.SymbolFlags.Type | ts.SymbolFlags.Namespace;
  const sdkFiles = sdkProgram.getSourceFiles();
  const sdkGlobals = real.getSymbolsInScope(sdkFiles[0], everything);
  const stubFiles = PLATFORM_STUBS.map((path) => stubProgram.getSourceFile(path) as ts.SourceFile);
  for (const symbol of stubs.getSymbolsInScope(stubFiles[0], everything)) {
    if (!symbol.declarations?.some((node) => stubFiles.includes(node.getSourceFile()))) continue;
    const kit = /^"(@kit\..+)"$/.exec(symbol.name)?.[1];
    const kitFile = sdkFiles.find(({ fileName }) => fileName.endsWith(`/${kit}.d.ts`));
    const inSdk = kitFile ? real.getSymbolAtLocation(kitFile) : sdkGlobals.find(({ name }) => name === symbol.name);
    compare(symbol.name, symbol, inSdk);
  }
  return agreement;
}

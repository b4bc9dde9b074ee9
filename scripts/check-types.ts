// Type-checks the source and the docs' TypeScript samples. `tsc` on the PATH is the ArkTS linter's, so this is by API.
import ts from 'typescript';
import { inPackage } from '../desktop/src/paths.ts';
import { docSamples } from './doc-samples.ts';

const { config } = ts.readConfigFile(inPackage('tsconfig.json'), ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, inPackage());
const samples = ['ts', 'tsx'].flatMap(docSamples);
const findings = ts.getPreEmitDiagnostics(ts.createProgram([...fileNames, ...samples], options));

console.log(`Checked ${fileNames.length} files and ${samples.length} doc samples.`);
console.log(findings.length ? ts.formatDiagnostics(findings, ts.createCompilerHost(options)) : 'No findings.');
process.exitCode = findings.length ? 1 : 0;

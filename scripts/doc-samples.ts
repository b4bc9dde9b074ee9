import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { inPackage } from '../desktop/src/paths.ts';

/** The Markdown files at the root, the HAR's README, and every page under docs/. */
export function docPages(): string[] {
  const inDocs = readdirSync(inPackage('docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`);
  return [...readdirSync(inPackage()), 'library/README.md', ...inDocs]
    .filter((name) => name.endsWith('.md'))
    .map((name) => inPackage(name));
}

/** Writes each sample in `language` of the README and the docs to a file that is named after its page and line. */
export function docSamples(language: string): string[] {
  const out = inPackage(`.cache/${language}-samples`);
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  return docPages().flatMap((page) => {
    const text = readFileSync(page, 'utf8');
    return [...text.matchAll(new RegExp(`^\`\`\`${language}\\r?\\n(.*?)^\`\`\``, 'gms'))].map((sample) => {
      const line = text.slice(0, sample.index).split('\n').length;
      const path = join(out, `${relative(inPackage(), page).replace(/\W/g, '-')}-line-${line}.${language}`);
      writeFileSync(path, sample[1]);
      return path;
    });
  });
}

import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { inPackage } from '../../desktop/src/paths.ts';
import { docPages } from '../doc-samples.ts';

const prose = (page) => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub makes them from headings. */
function anchors(page) {
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? resolve(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchors(target).includes(anchor));
}

test('every relative link and anchor in the docs resolves', () => {
  const links = docPages().flatMap((page) =>
    [...prose(page).matchAll(/(?:\]\(|<img src=")(?!https?:)([^)"]+)/g)].map(([, link]) => ({ page, link })),
  );
  expect(links.map(({ page }) => page)).toContain(inPackage('docs/zh-CN/adding.md'));
  const broken = links.filter(({ page, link }) => !resolves(page, link));
  expect(broken.map(({ page, link }) => `${relative(inPackage(), page)}: ${link}`)).toEqual([]);
});

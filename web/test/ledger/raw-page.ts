import { expect } from 'vitest';

/** A page that runs `body` with the names of raw-page.js at hand, and keeps what it returns as `result`. */
export function rawPage(body, spec = {}) {
  return {
    ...spec,
    script: `import * as kit from './ledger/raw-page.js';
      const { sleep, nextFrame, budget, setBudget, program, COVER, texture, target, checksum, pixels, sampled, noise } = kit;
      const { ledger, gl, uncovered, both, rest, lose } = kit.start();
      const MIB = 2 ** 20;
      Object.assign(globalThis, { ledger, gl, rest, lose });
      globalThis.result = await (async () => { ${body} })();`,
  };
}

export async function resultOf(page) {
  await page.until('globalThis.result', 90_000);
  expect(page.warnings.filter((warning) => /INVALID|GL_ERROR/.test(warning))).toEqual([]);
  return page.run<Record<string, never>>('result');
}

/** `pair` is what the plain context and the ledger's gave. */
export function expectAlike([plain, restored]) {
  expect([plain].flat()).not.toContain(0);
  expect(restored).toEqual(plain);
}

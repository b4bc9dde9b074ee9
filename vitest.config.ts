import { defaultExclude, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{web,desktop,native,library,entry,scripts}/**/*.test.{ts,js}'],
    // Planted faults test the drills' own checks, and would take `.ci/run` too near to its half hour.
    exclude: [...defaultExclude, ...(process.env.SCENEREVIVE_PLANTED ? [] : ['**/planted-faults.test.ts'])],
    // A GPU crash is browser-wide and software rendering takes every core, so files run one at a time.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

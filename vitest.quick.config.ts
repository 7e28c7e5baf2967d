import { defineConfig } from 'vitest/config';
import whole from './vitest.config.ts';

export default defineConfig({
  test: {
    ...whole.test,
    include: ['test/{compiler,program,check,engine}/**/*.test.ts'],
    // The property tests take as long as all the others together.
    exclude: ['test/engine/properties.test.ts', 'test/engine/rules/**'],
    // A few bots call tools, and Node 20 can't run the tool host from its TypeScript.
    globalSetup: ['scripts/build/hosts.js'],
    // Each worker loads src/ once, not once for each file.
    isolate: false,
  },
});

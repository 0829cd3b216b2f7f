import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const shellScriptsAsText = {
  name: 'shell-scripts-as-text',
  load: (id) => (id.endsWith('.sh') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
};

export default defineConfig({
  plugins: [shellScriptsAsText],
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: ['test/support/sandboxes-setup.js'],
    setupFiles: ['test/support/seed.js'],
    maxWorkers: 3,
    testTimeout: 90_000,
    hookTimeout: 180_000,
  },
});

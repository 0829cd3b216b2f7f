import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const shellScriptsAsText = {
  name: 'shell-scripts-as-text',
  load: (id) => (id.endsWith('.sh') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
};

// As in the build, the source finds built files under `import.meta.dirname`.
const dirnameIsDist = {
  name: 'dirname-is-dist',
  transform: (code, id) =>
    id.endsWith('.ts')
      ? code.replaceAll('import.meta.dirname', JSON.stringify(`${import.meta.dirname}/dist`))
      : undefined,
};

// The slow suite sits out real leases and does real installs.
const slow = process.env.VP_SLOW === '1';

export default defineConfig({
  plugins: [shellScriptsAsText, dirnameIsDist],
  test: {
    include: [slow ? 'test/**/*.slow.test.js' : 'test/**/*.test.js'],
    exclude: ['**/node_modules/**', ...(slow ? [] : ['**/*.slow.test.js'])],
    globalSetup: ['test/support/sandboxes-setup.js'],
    setupFiles: ['test/support/seed.js'],
    maxWorkers: 3,
    testTimeout: 90_000,
    hookTimeout: 180_000,
  },
});

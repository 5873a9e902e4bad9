import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    // Tests run the built packages as Node loads them: worker threads cannot start from TypeScript.
    server: { deps: { external: [/packages\/[^/]+\/dist\//] } },
    // The default leaves one core idle, which on two cores is half of them.
    maxWorkers: '100%',
    // Reading extra certificates triples the time that Node takes to start. Only `npm install` is given them.
    env: { NODE_EXTRA_CA_CERTS: '', SVMLAB_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? '' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

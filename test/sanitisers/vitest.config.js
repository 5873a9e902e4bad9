// Only the process that runs the tests has the sanitiser's library: the compiler of the tests is spared it.
import root from '../../vitest.config.js';

export default {
  test: { ...root.test, include: ['test/sanitisers/suite.ts'], env: JSON.parse(process.env.SANITISED_ENV) },
};

export default { test: { include: ['test/packages/*.slow.ts'], hookTimeout: 300_000 } };

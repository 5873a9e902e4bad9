/** The playground's script, with stand-ins for the page and its canvas. */
import { expect, it, onTestFinished, vi } from 'vitest';

vi.mock('../examples/playground/picture.js', () => ({ draw() {}, regionImage() {}, grid: [[0, 0]] }));
vi.mock('../examples/playground/shapes.js', () => {
  // A few points would be solved before the clock is first read.
  const jumble = () =>
    Array.from({ length: 2000 }, (_, i) => ({ x: Math.sin(i), y: Math.sin(i * i), label: i % 2 }));
  return { moons: jumble, spirals: jumble };
});
vi.mock('@svmlab/solvers-kernel', async (original) => {
  const { block } = await original();
  // The page's own limit, made too short for the fit.
  const hurried = (options) => ({
    fit: (data, { timeLimit }) => block(options).fit(data, { timeLimit: timeLimit * 1e-9 }),
  });
  return { block: hurried };
});

it('offers only what the page has when a fit meets its time limit', async () => {
  const element = (value) => ({ value, addEventListener() {} });
  const others = ['shownC', 'shownGamma', 'moons', 'spirals', 'clear'].map((name) => [name, element()]);
  const elements = {
    kernel: element('rbf'),
    C: element(3),
    gamma: element(0),
    ...Object.fromEntries(others),
  };
  const status = {};
  const page = { canvas: element(), form: { ...element(), elements }, '[role=status]': status };
  vi.stubGlobal('document', { querySelector: (selector) => page[selector] });
  vi.stubGlobal('window', element());
  onTestFinished(() => void vi.unstubAllGlobals());

  await import('../examples/playground/main.js');
  await expect.poll(() => status.textContent, { timeout: 60_000 }).toBeDefined();
  expect(status.textContent.split('\n').slice(2), status.textContent).toEqual([
    'The fit stopped early, so the picture is rough. Lower C or γ, or remove points.',
  ]);
});

import { createStrategist } from '../dist/block/strategy.js';
import { describe, expect, it } from 'vitest';

const selections = ['varied', 'worst', 'neighbours'];
const never = { newton: Infinity, 'active-set': Infinity };

/** Each strategy's share of the work, while all gains dwindle and each gains at its own rate. */
function sharesOf(strategist, rates, costs = never, rounds = 400) {
  const work = {};
  let total = 0;
  for (let round = 0; round < rounds; round++) {
    const name = strategist.choose({ selections, costs });
    const spent = costs[name] ?? 1;
    strategist.learn(spent * (rates[name] ?? 1) * 0.97 ** round, spent);
    work[name] = (work[name] ?? 0) + spent;
    total += spent;
  }
  return Object.fromEntries(Object.entries(work).map(([name, spent]) => [name, spent / total]));
}

describe('the strategist', () => {
  it.each(selections)('gives most of the work to %s when that gains most', (best) => {
    expect(sharesOf(createStrategist(), { [best]: 2 })[best]).toBeGreaterThan(0.8);
  });

  it('changes its mind when the best does', () => {
    const strategist = createStrategist();
    sharesOf(strategist, { neighbours: 3 });
    expect(sharesOf(strategist, { neighbours: 0.1 }).neighbours).toBeLessThan(0.1);
  });

  it('wastes little on a dear method that gains nothing, and leans on one that pays', () => {
    const costs = { ...never, newton: 5 };
    expect(sharesOf(createStrategist(), { newton: 0 }, costs, 2000).newton).toBeLessThan(0.1);
    expect(sharesOf(createStrategist(), { newton: 3 }, costs).newton).toBeGreaterThan(0.8);
  });
});

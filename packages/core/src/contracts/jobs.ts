/** What a fit in progress shares with whatever runs it. */
export { NEVER_PREDICTED } from '../classes.js';
export { overall, worstStop, type Ending } from '../learner.js';
export { engineChoices, innerController, mayHaveHurried, runRules, throwIfAborted } from '../run.js';
export { noteOrigin, originOf } from '../origin.js';

/** `internal.ts` for a page. Its products are tasks, so it needs the package's worker too. */
import './page.js';

export * from './internal.js';

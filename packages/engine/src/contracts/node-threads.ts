/** For a package that starts Node's pool threads from a bundle. */
export { useThreadProgram } from '../node/pool.js';
export { serveBundle, serveModules } from '../node/serve.js';

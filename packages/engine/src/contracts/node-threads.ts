/** For a package that starts Node's pool threads from a bundle. */
export { useThreadPrograms } from '../node/platform.js';
export type { PortableProgram } from '../node/program.js';
export { serveBundle, serveLoaded, serveModules } from '../node/serve.js';

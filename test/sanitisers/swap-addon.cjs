// Preloaded on every thread, so that the sanitised addon is opened in place of the package's.
const { dlopen } = process;
process.dlopen = (module, file, ...rest) =>
  dlopen(module, file.endsWith('svmlab.node') ? process.env.SANITISED_ADDON : file, ...rest);

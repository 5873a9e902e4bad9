/** Writes the API reference, from the declarations that are packed, to dist/api or to the folder that is given. */
import { join } from 'node:path';
import { Application, Converter, normalizePath, ReflectionKind, TSConfigReader } from 'typedoc';
import { publicEntries, root } from './published.js';

const [out = join(root, 'dist/api')] = process.argv.slice(2);

const entries = new Map(publicEntries.map(({ types, specifier }) => [normalizePath(types), specifier]));

const app = await Application.bootstrap(
  {
    name: 'svmlab',
    entryPoints: [...entries.keys()],
    tsconfig: join(root, 'scripts/tsconfig.api.json'),
    readme: 'none',
    disableSources: true,
    // Many an option's type is written out where it is used, and is no export.
    validation: { notExported: false, invalidLink: true },
  },
  [new TSConfigReader()],
);

app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
  if (!reflection.kindOf(ReflectionKind.Module)) return;
  const file = context.getSymbolFromReflection(reflection).declarations[0].getSourceFile();
  reflection.name = entries.get(file.fileName) ?? reflection.name;
});

const project = await app.convert();
if (project) {
  app.validate(project);
  await app.generateDocs(project, out);
}
if (!project || app.logger.hasErrors() || app.logger.hasWarnings()) process.exitCode = 1;

/** Installs every build tool and builds again, which takes minutes. `npm run test:git-url` runs it, as a release does. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { it, onTestFinished } from 'vitest';
import { createFolder, removeFolder } from '../support/packed.js';
import { createProject, runRootPackage, snapshot } from './project.js';

it('installs by its git URL, and does the main job', async () => {
  const site = createFolder();
  onTestFinished(() => removeFolder(site));
  const project = createProject(join(site, 'project'));
  await project.install(`git+${pathToFileURL(await snapshot(join(site, 'repository')))}`);
  await runRootPackage(project);
}, 900_000);

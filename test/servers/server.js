/** A server that says when it starts, so that a thread which ran it again would be heard. */
import { createServer } from 'node:http';
import { work } from './work.js';

console.log('Starting.');
const server = createServer(async (_, response) =>
  response.end(JSON.stringify(await work().catch((error) => ({ error: error.stack })))),
);
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

import { PassThrough, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../../package.json' with { type: 'json' };
import { messageOf } from '../../errors.ts';
import { LONGEST_MESSAGE } from './limits.ts';
import type { Grant } from './reception.ts';
import { toolsOf } from './tools.ts';
import type { Wire } from './wire.ts';

const INVALID_REQUEST = -32600;

/** Speaks MCP on a connection until the client goes. */
export async function serveMcp(grant: Grant, wire: Wire): Promise<undefined> {
  const admitted = new PassThrough();
  await wire.send({ bridge: true });
  // Given the socket itself, the library would wait for ever to write its last message to a client that has gone.
  const replies = new Writable({
    write(bytes, _encoding, done) {
      wire.write(bytes);
      done();
    },
  });
  const transport = new StdioServerTransport(admitted, replies);
  const served = serveStdio(() => serverOf(grant), { transport, maxSubscriptions: 4 });
  try {
    // One message a turn of the event loop, and none while replies go unread, so that heartbeats keep their time.
    for (let line = await wire.line(LONGEST_MESSAGE); line; line = await wire.line(LONGEST_MESSAGE)) {
      grant.allowance.spend('messages');
      admitted.write(line);
      await nextTurn();
      await wire.drained();
    }
  } catch (error) {
    const refusal = { jsonrpc: '2.0', id: null, error: { code: INVALID_REQUEST, message: messageOf(error) } };
    wire.write(`${JSON.stringify(refusal)}\n`);
  }
  await served.close();
}

function serverOf(grant: Grant): McpServer {
  const server = new McpServer({ name: 'vp', version: manifest.version });
  for (const [name, { description, input, readOnly = false, call }] of toolsOf(grant)) {
    const annotations = { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given) => ({
      content: [{ type: 'text', text: await call(given) }],
    }));
  }
  return server;
}

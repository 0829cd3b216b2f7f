import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Wire } from '../../src/runs/api/wire.ts';

test('lines arrive whole however they are cut into chunks, up to the first that is too long', async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '😀'), maxLength: 6 }), { minLength: 1 });
  const property = fc.asyncProperty(lines, fc.integer({ min: 1, max: 9 }), async (texts, size) => {
    const sent = texts.map((text) => `${text}\n`);
    const bytes = Buffer.from(sent.join(''));
    // In object mode the chunks stay apart.
    const socket = new PassThrough({ objectMode: true });
    for (let at = 0; at < bytes.length; at += size) socket.write(bytes.subarray(at, at + size));
    const wire = new Wire(socket);
    for (const line of sent) {
      if (Buffer.byteLength(line) > 16) return void (await expect(wire.line(16)).rejects.toThrow('Shorten it'));
      expect(String(await wire.line(16))).toBe(line);
    }
    socket.end(Buffer.from('unfinished'));
    expect(await wire.line(16)).toBe(undefined);
  });
  await fc.assert(property);
});

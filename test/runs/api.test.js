import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inside, mcpScript, resultsOf } from '../support/inside.js';
import { workshop } from '../support/workshop.js';

test('a run has tools and a vp for its own project, and nothing of them outlives it', async () => {
  const shop = await workshop();
  const run = await inside(shop);
  const calls = [['tools/list'], ['tools/call', { name: 'current', arguments: {} }]];
  const [{ tools }, current] = resultsOf(await run.ok(mcpScript(calls)));
  expect(tools.map(({ name }) => name)).toEqual(['current', 'report', 'ask', 'propose']);
  expect(current.content[0].text).toContain('The open card');

  const { rows } = await run.json(`echo 'select title from tasks' >/tmp/q; vp query --json --sql-file /tmp/q`);
  expect(rows).toEqual([{ title: 'The open card' }]);
  expect(await run.sh('vp board token create mine')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is for people'),
  });

  const config = await run.ok('cat /run/vp/mcp.json');
  expect(config).not.toContain((await run.ok('echo $VP_RUN_TOKEN')).trim());
  expect(readdirSync(join(shop.stateDir, 'api'))).toHaveLength(1);
  expect((await run.leave()).code).toBe(0);
  expect(readdirSync(join(shop.stateDir, 'api'))).toEqual([]);
  expect(existsSync(join(shop.repo, '.mcp.json'))).toBe(false);
});

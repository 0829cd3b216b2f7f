import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { EXTENSIONS } from '../board/board.ts';
import { type Route, route } from './route.ts';
import { ACCEPT_ROUTES } from './routes/accepts.ts';
import { ACCESS_ROUTES } from './routes/access.ts';
import { ARTIFACT_ROUTES } from './routes/artifacts.ts';
import { CARD_ROUTES } from './routes/cards.ts';
import { CLAIM_ROUTES } from './routes/claims.ts';
import { EVENT_ROUTES } from './routes/events.ts';
import { HANDOFF_ROUTES } from './routes/handoffs.ts';
import { PROJECT_ROUTES } from './routes/projects.ts';
import { REPORT_ROUTES } from './routes/reports.ts';
import { REQUEST_ROUTES } from './routes/requests.ts';
import { REVIEW_ROUTES } from './routes/reviews.ts';
import { RUNNER_ROUTES } from './routes/runners.ts';
import { TASK_ROUTES } from './routes/tasks.ts';
import { WORKER_ROUTES } from './routes/workers.ts';

// Clients tell what a board can do by the names of its MCP tools. This one has the routes, and no MCP endpoint.
const TOOLS = [
  'claim_next_task',
  'register_worker',
  'add_run_report',
  'answer_task_question',
  'submit_review',
  'remove_worker',
];

export const ROUTES: Route[] = [
  route('GET /api/health', {}, () => ({ ok: true, service: 'vibepod-board' }), { access: 'anyone' }),
  route('GET /api/mcp-info', {}, () => ({ tools: TOOLS, extensions: EXTENSIONS }), { access: 'anyone' }),
  route('GET /openapi.json', {}, describeApi, { access: 'anyone' }),
  ...ACCESS_ROUTES,
  ...PROJECT_ROUTES,
  ...TASK_ROUTES,
  ...CARD_ROUTES,
  ...CLAIM_ROUTES,
  ...REVIEW_ROUTES,
  ...REPORT_ROUTES,
  ...WORKER_ROUTES,
  ...EVENT_ROUTES,
  ...ARTIFACT_ROUTES,
  ...ACCEPT_ROUTES,
  ...REQUEST_ROUTES,
  ...RUNNER_ROUTES,
  ...HANDOFF_ROUTES,
];

function describeApi(): object {
  const paths: Record<string, object> = {};
  for (const { method, path, input, inQuery, status } of ROUTES) {
    const schema = z.toJSONSchema(input, { io: 'input' });
    const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    }));
    const query = Object.entries(inQuery ? (schema.properties ?? {}) : {}).map(([name, field]) => ({
      name,
      in: 'query',
      schema: field,
    }));
    const operation = {
      parameters: [...inPath, ...query],
      requestBody: inQuery ? undefined : { content: { 'application/json': { schema } } },
      responses: { [status]: { description: 'Success' } },
    };
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: operation };
  }
  return { openapi: '3.1.0', info: { title: 'vp board serve', version: manifest.version }, paths };
}

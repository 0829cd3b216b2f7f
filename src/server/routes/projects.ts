import { createProject, pause, readAutomation, resume } from '../../board/embedded/projects.ts';
import { setReviewLimits } from '../../board/embedded/reviews.ts';
import { int, note, optional, string, text } from '../fields.ts';
import { route } from '../route.ts';

const LIMITS = { requiredApprovals: optional(int(1, 5)), maxReviewRounds: optional(int(1, 10)) };

export const PROJECT_ROUTES = [
  route('GET /api/projects', {}, ({ caller }) => ({
    items: caller
      .projects()
      .reverse()
      .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)),
  })),
  route(
    'POST /api/projects',
    { key: text, title: text, summary: string.default('') },
    ({ store, input }) => ({ item: createProject(store, input) }),
    { access: 'admin', status: 201 },
  ),
  route('PATCH /api/projects/:project/settings', LIMITS, ({ store, caller, param, input }) => {
    const { id } = caller.project(param('project'));
    setReviewLimits(store, id, input);
    return { item: caller.project(id) };
  }),

  route('GET /api/projects/:project/automation', {}, ({ store, caller, param }) => {
    const { id } = caller.project(param('project'));
    return { projectId: id, ...readAutomation(store, id) };
  }),
  route('POST /api/projects/:project/automation/pause', { reason: note }, ({ store, caller, param, input }) => {
    const { id } = caller.project(param('project'));
    return { projectId: id, ...pause(store, id, input.reason) };
  }),
  route('POST /api/projects/:project/automation/resume', {}, ({ store, caller, param }) => {
    const { id } = caller.project(param('project'));
    return { projectId: id, ...resume(store, id) };
  }),
];

import type { Route } from '../route.ts';

export const RUNNER_ROUTES: Route[] = [];

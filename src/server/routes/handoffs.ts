import type { Route } from '../route.ts';

export const HANDOFF_ROUTES: Route[] = [];

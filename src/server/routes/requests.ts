import type { Route } from '../route.ts';

export const REQUEST_ROUTES: Route[] = [];

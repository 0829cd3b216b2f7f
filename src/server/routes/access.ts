import { z } from 'zod';
import { createToken, editToken, listTokens, revokeToken } from '../../board/embedded/tokens.ts';
import { optional, text } from '../fields.ts';
import { ADMIN } from '../logins.ts';
import { Refusal } from '../refusal.ts';
import { route } from '../route.ts';

const SIGNED_IN = { authenticated: true, username: ADMIN };
const SIGNED_OUT = { authenticated: false };
const ANYONE = { access: 'anyone' } as const;
const ADMIN_ONLY = { access: 'admin' } as const;

const projectIds = z.array(text).min(1);

export const ACCESS_ROUTES = [
  route(
    'GET /login',
    { code: z.string().default('') },
    ({ logins, context, input }) => {
      // A link checker asks with HEAD, and must not use the code up.
      const signsIn = context.req.method === 'GET' && !logins.isSignedIn(context);
      const key = signsIn && logins.signInWithCode(context, input.code);
      // With a link that is used up, a browser goes on to the page, which says how to sign in.
      if (signsIn && !key && !context.req.header('accept')?.includes('html')) {
        throw new Refusal(401, 'This sign-in link has been used. Take the newest one that vp board serve printed.');
      }
      return context.redirect(key ? `/#key=${key}` : '/', 303);
    },
    ANYONE,
  ),
  route(
    'POST /api/auth/login',
    { username: z.string(), password: z.string(), withKey: z.boolean().default(false) },
    ({ logins, context, input }) => ({ ...SIGNED_IN, key: logins.signInWithPassword(context, input) }),
    ANYONE,
  ),
  route(
    'POST /api/auth/logout',
    {},
    ({ logins, feed, context }) => {
      if (logins.signOut(context)) feed.signedOut();
      return SIGNED_OUT;
    },
    ANYONE,
  ),
  route('GET /api/auth/me', {}, ({ logins, context }) => (logins.isSignedIn(context) ? SIGNED_IN : SIGNED_OUT), ANYONE),

  route('GET /api/tokens', {}, ({ store }) => ({ items: listTokens(store) }), ADMIN_ONLY),
  route(
    'POST /api/tokens',
    { name: text, projectIds, person: optional(z.boolean()) },
    ({ store, input }) => createToken(store, input.name, input.projectIds, input.person),
    { ...ADMIN_ONLY, status: 201 },
  ),
  route(
    'PATCH /api/tokens/:token',
    { name: optional(text), projectIds: optional(projectIds) },
    ({ store, param, input }) => ({ item: editToken(store, param('token'), input) }),
    ADMIN_ONLY,
  ),
  route(
    'POST /api/tokens/:token/revoke',
    {},
    ({ store, param }) => ({ item: revokeToken(store, param('token')) }),
    ADMIN_ONLY,
  ),
];

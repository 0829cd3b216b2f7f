import { requireToken, requireUrl } from '../../config/board-address.ts';
import { UserError } from '../../errors.ts';

export const PUBLIC_API = 'https://api.github.com';

export interface Access {
  api: string;
  token: string | undefined;
}

/** From the variables that GitHub's own tools read. */
export function findAccess(): Access {
  const api = requireUrl(process.env.GITHUB_API_URL || PUBLIC_API, 'GITHUB_API_URL');
  if (!/^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|\/|$))/.test(api)) {
    throw new UserError(`GITHUB_API_URL is ${api}, which would send the token unencrypted. Use https.`);
  }
  const name = ['GITHUB_TOKEN', 'GH_TOKEN'].find((variable) => process.env[variable]?.trim());
  return { api, token: name && requireToken(process.env[name] ?? '', name) };
}

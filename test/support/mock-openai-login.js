// OpenAI's sign-in on loopback: device codes, and token refreshes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const FAR_OFF = 4e9;

export function codexLogin(refresh_token, exp = FAR_OFF) {
  const claims = { exp, 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account' } };
  const token = [{ alg: 'none' }, claims, 'dummy']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const tokens = { id_token: token, access_token: token, refresh_token, account_id: 'account' };
  return { auth_mode: 'chatgpt', tokens, last_refresh: new Date(exp === FAR_OFF ? Date.now() : 0).toISOString() };
}

export async function startLoginServer() {
  const refreshes = [];
  const server = createServer(async (request, response) => {
    const used = /"refresh_token":"(.*?)"/.exec(await text(request))?.[1];
    if (used) refreshes.push(used);
    const body = {
      '/api/accounts/deviceauth/usercode': { device_auth_id: 'device', user_code: 'ABCD-1234', interval: '0' },
      '/api/accounts/deviceauth/token': { authorization_code: 'code', code_challenge: 'a', code_verifier: 'b' },
      '/oauth/token': codexLogin(`dummy-refresh-${refreshes.length}`).tokens,
    }[request.url];
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body || {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, refreshes };
}

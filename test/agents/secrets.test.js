import { expect, test } from 'vitest';
import { secretValues } from '../../src/agents/secrets.ts';

test.each([
  ['API_KEY', 'abc'],
  ['PGPASSWORD', 'postgres'],
  ['npm_token', 'production'],
  ['THING', 'x7Gq2mZp'],
  ['HOOK', 'https://hooks.example.invalid/T0/B0/x7Gq2mZp'],
])('%s=%s is secret', (name, value) => {
  expect(secretValues({ [name]: value })).toEqual([value]);
});

test.each([
  ['CI', '1'],
  ['USE_AUTH', 'true'],
  ['API_KEY', ''],
  ['MAX_TOKENS', '4096'],
  ['NODE_ENV', 'production'],
  ['LANG', 'en_US.UTF-8'],
  ['PYTHONPATH', '/workspace/src:/opt/lib'],
  ['OPENAI_BASE_URL', 'http://127.0.0.1:8080/v1'],
])('%s=%s is too plain to hide', (name, value) => {
  expect(secretValues({ [name]: value })).toEqual([]);
});

test("a URL's password and the lines of a key are secret by themselves", () => {
  const secrets = secretValues({
    DATABASE_URL: 'postgres://app:x7Gq2mZp@db/app',
    PEM: 'MIIEvQIBADAN\r\nBgkqhkiG9w0B\r\n',
  });
  expect(secrets).toEqual(expect.arrayContaining(['x7Gq2mZp', 'MIIEvQIBADAN', 'BgkqhkiG9w0B']));
});

// The issues of acme/app on loopback. Each request and reply is checked with GitHub's own description of the API.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import Ajv from 'ajv';
import { expect, onTestFinished } from 'vitest';

const { paths, components } = JSON.parse(readFileSync(new URL('github-openapi.json', import.meta.url), 'utf8'));
const { parameters, responses } = paths['/repos/{owner}/{repo}/issues'].get;
const resolve = (part) =>
  part.$ref
    ? part.$ref
        .split('/')
        .slice(2)
        .reduce((at, key) => at[key], components)
    : part;
const [{ pull_request: PULL_REQUEST, ...EXAMPLE }] = components.examples['issue-items'].value;

// OpenAPI 3.0 allows `nullable` where JSON Schema has no `type` to widen.
const schemas = JSON.parse(JSON.stringify(components.schemas), (_, value) =>
  value?.nullable && !value.type ? { anyOf: [{ type: 'null' }, { ...value, nullable: undefined }] } : value,
);

function checker(schema, options) {
  const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, ...options });
  const validate = ajv.compile({ ...schema, components: { schemas } });
  return (value) => (validate(value) ? [] : [ajv.errorsText(validate.errors)]);
}

const inQuery = parameters.map(resolve).filter((parameter) => parameter.in === 'query');
const properties = Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema]));
export const checkQuery = checker({ type: 'object', properties, additionalProperties: false }, { coerceTypes: true });
export const checkIssues = checker(responses[200].content['application/json'].schema);
const checkError = checker(resolve(responses[404]).content['application/json'].schema);

export function issue(number, { labels = ['agent'], isPullRequest, ...fields } = {}) {
  return {
    ...EXAMPLE,
    ...{ number, title: `Issue ${number}`, html_url: `https://github.com/acme/app/issues/${number}` },
    labels: labels.map((name) => ({ ...EXAMPLE.labels[0], name })),
    ...(isPullRequest && { pull_request: PULL_REQUEST }),
    ...fields,
  };
}

/** `faults[n]` is `{ status, headers }` for the nth request, from 0. With no status, it only adds its headers. */
export async function startIssues(issues, faults = {}) {
  const token = 'ghp_dummy0123456789';
  const [requests, breaches] = [[], []];

  function answer(url, { authorization }) {
    if (url.pathname !== '/repos/acme/app/issues' || authorization !== `Bearer ${token}`) return { status: 404 };
    const { labels = '', state = 'open', page = 1, per_page: size = 30 } = Object.fromEntries(url.searchParams);
    const has = (one) => labels.split(',').every((label) => one.labels.some(({ name }) => name === label));
    const found = issues.filter((one) => one.state === state && has(one));
    url.searchParams.set('page', Number(page) + 1);
    const headers = page * size < found.length ? { link: `<${url}>; rel="next"` } : {};
    return { status: 200, headers, body: found.slice((page - 1) * size, page * size) };
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url, api);
    const fault = faults[requests.push(request.url) - 1];
    breaches.push(...checkQuery(Object.fromEntries(url.searchParams)), ...(request.method === 'GET' ? [] : ['method']));
    const { status, headers, body = { message: 'Refused' } } = fault?.status ? fault : answer(url, request.headers);
    breaches.push(...(status === 200 ? checkIssues : checkError)(body));
    response.writeHead(status, { 'content-type': 'application/json', ...headers, ...fault?.headers });
    response.end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const api = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(breaches).toEqual([]);
  });
  return { requests, env: { GITHUB_API_URL: api, GITHUB_TOKEN: token } };
}

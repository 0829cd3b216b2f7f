// Writes github-openapi.json: one operation of GitHub's OpenAPI description (MIT licence), and all that it refers to.
//
//   npm pack @octokit/openapi@24.0.0 && tar xzf octokit-openapi-24.0.0.tgz
//   node test/support/github-openapi-extract.js package && npm run format
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PATH = '/repos/{owner}/{repo}/issues';
const read = (file) => readFileSync(join(process.argv[2], file), 'utf8');
const whole = JSON.parse(read('generated/api.github.com.json'));
const components = {};

function follow(key, value) {
  if (key === 'description' && typeof value === 'string') return undefined;
  if (key !== '$ref') return value;
  const [, , kind, name] = value.split('/');
  components[kind] ??= {};
  if (!(name in components[kind])) {
    components[kind][name] = null;
    const part = whole.components[kind][name];
    components[kind][name] = kind === 'examples' ? part : extract(part);
  }
  return value;
}

const extract = (part) => JSON.parse(JSON.stringify(part, follow));
const { parameters, responses } = whole.paths[PATH].get;
const paths = { [PATH]: { get: extract({ parameters, responses }) } };
const credit = {
  from: `@octokit/openapi, GitHub's REST API description ${whole.info.version}`,
  licence: read('LICENSE'),
};
writeFileSync(new URL('github-openapi.json', import.meta.url), JSON.stringify({ credit, paths, components }));

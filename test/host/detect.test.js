import { expect, test } from 'vitest';
import { findRepository } from '../../src/git/checkout.ts';
import { detectToolchains } from '../../src/host/detect/detect.ts';
import { scratch } from '../support/scratch.js';

const tested = (more) => JSON.stringify({ scripts: { test: 'vitest run' }, ...more });
const VENV = 'python3 -m venv .venv && .venv/bin/pip install';
const EXTRAS = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = ["pytest"]';

// Each row: the files, then the setup and verify commands of each toolchain.
test.for([
  [{ 'package.json': `\uFEFF${tested()}`, 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [
    { 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' },
    'npm install',
    undefined,
  ],
  [{ 'package.json': '{ broken', Makefile: 'lint test: build\n' }, 'npm install', undefined, undefined, 'make test'],
  [{ 'package.json': tested(), 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  [
    { 'package.json': tested({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '', 'pnpm-lock.yaml': '' },
    'yarn install --immutable',
    'yarn test',
  ],
  [{ 'package.json': tested(), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [{ 'pyproject.toml': EXTRAS, 'uv.lock': '', 'test_a.py': '' }, 'uv sync --locked --extra test', 'uv run pytest'],
  [
    { 'pyproject.toml': '[tool.poetry.dev-dependencies]\npytest = "*"', 'a_test.py': '' },
    'poetry install',
    'poetry run pytest',
  ],
  [{ 'pyproject.toml': EXTRAS, 'tests/test_a.py': '' }, `${VENV} -e '.[test]' pytest`, '.venv/bin/python -m pytest'],
  [{ 'pyproject.toml': '[tool.ruff]', 'requirements.txt': '' }, `${VENV} -r requirements.txt`, undefined],
  [
    { 'Cargo.toml': '', 'Cargo.lock': '', 'go.mod': '', Makefile: 'test:\n' },
    ...['cargo fetch --locked', 'cargo test', 'go mod download', 'go test ./...'],
  ],
  [
    { Gemfile: '', 'spec/a_spec.rb': '', 'composer.json': '{}', 'phpunit.xml': '' },
    ...['bundle config set --local path vendor/bundle && bundle install', 'bundle exec rspec'],
    ...['composer install --no-interaction', 'vendor/bin/phpunit'],
  ],
  [
    { 'pom.xml': '', 'build.gradle.kts': '', gradlew: '' },
    ...[
      'mvn -B dependency:go-offline',
      'mvn -B test',
      './gradlew --no-daemon dependencies',
      './gradlew --no-daemon test',
    ],
  ],
  [{ Makefile: 'test := no\nunit-test:\n', 'docs/package.json': tested() }],
])('the files %j are recognised', async ([files, ...commands]) => {
  const repository = await findRepository(scratch().repository('app', files));
  const toolchains = await detectToolchains(repository, 'main');
  expect(toolchains.flatMap(({ setup, verify }) => [setup, verify])).toEqual(commands);
});

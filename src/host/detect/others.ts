import { debian, parsed, type Toolchain, type Tree } from './toolchain.ts';

const JAVA = debian('javac', 'default-jdk-headless');

export async function cargo(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('Cargo.toml')) return undefined;
  const setup = `cargo fetch${tree.has('Cargo.lock') ? ' --locked' : ''}`;
  return { name: 'cargo', setup, verify: 'cargo test', needs: [debian('cargo'), debian('cc', 'build-essential')] };
}

export async function go(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('go.mod')) return undefined;
  return { name: 'go', setup: 'go mod download', verify: 'go test ./...', needs: [debian('go', 'golang-go')] };
}

export async function bundler(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('Gemfile')) return undefined;
  const hasTests = (folder: string): boolean =>
    tree.paths.some((path) => path.startsWith(folder) && path.endsWith('.rb'));
  const runner = hasTests('spec/') ? 'rspec' : hasTests('test/') && tree.has('Rakefile') && 'rake test';
  return {
    name: 'bundler',
    // The system's gem folder is read-only in a sandbox.
    setup: 'bundle config set --local path vendor/bundle && bundle install',
    verify: runner ? `bundle exec ${runner}` : undefined,
    needs: [debian('bundle', 'ruby-bundler', 'ruby-dev', 'build-essential')],
  };
}

export async function composer(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('composer.json')) return undefined;
  const { scripts } = parsed<{ scripts: { test?: unknown } }>(JSON.parse, await tree.read('composer.json'));
  const phpunit = tree.has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml') ? 'vendor/bin/phpunit' : undefined;
  return {
    name: 'composer',
    setup: 'composer install --no-interaction',
    verify: scripts?.test ? 'composer test' : phpunit,
    needs: [debian('composer', 'composer', 'php-xml', 'php-mbstring', 'unzip')],
  };
}

export async function maven(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('pom.xml')) return undefined;
  const [program, needs] = tree.has('mvnw') ? ['./mvnw', [JAVA]] : ['mvn', [JAVA, debian('mvn', 'maven')]];
  return { name: 'maven', setup: `${program} -B dependency:go-offline`, verify: `${program} -B test`, needs };
}

export async function gradle(tree: Tree): Promise<Toolchain | undefined> {
  if (!tree.has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) return undefined;
  const [program, needs] = tree.has('gradlew') ? ['./gradlew', [JAVA]] : ['gradle', [JAVA, debian('gradle')]];
  return { name: 'gradle', setup: `${program} --no-daemon dependencies`, verify: `${program} --no-daemon test`, needs };
}

export async function make(tree: Tree): Promise<Toolchain | undefined> {
  const rules = await tree.read(['GNUmakefile', 'makefile'].find((name) => tree.has(name)) ?? 'Makefile');
  const target = ['test', 'check'].find((name) =>
    new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)* *:(?!:?=)`, 'm').test(rules),
  );
  return target ? { name: 'make', verify: `make ${target}`, needs: [debian('make', 'build-essential')] } : undefined;
}

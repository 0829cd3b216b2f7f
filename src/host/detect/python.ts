import { parse } from 'smol-toml';
import { debian, type Need, parsed, type Toolchain, type Tree } from './toolchain.ts';

interface Pyproject {
  project: { 'optional-dependencies'?: object };
  tool: { poetry?: object; uv?: object };
  'build-system': object;
}

const REQUIREMENTS = /^(requirements([-_/](dev|tests?))?|(dev|test)[-_]requirements)\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const PYTHON = debian('pip3', 'python3', 'python3-pip', 'python3-venv');

export async function python(tree: Tree): Promise<Toolchain | undefined> {
  const text = await tree.read('pyproject.toml');
  const { project, tool, 'build-system': builder } = parsed<Pyproject>(parse, text);
  const tested = tree.paths.some((path) => TEST_FILE.test(path));
  const manager = tree.has('uv.lock') ? 'uv' : tree.has('poetry.lock') || tool?.poetry ? 'poetry' : tool?.uv && 'uv';
  if (manager) {
    const declared =
      /^name = "pytest"$/m.test(await tree.read(`${manager}.lock`)) || /^pytest\b|["']pytest\b/m.test(text);
    const need: Need = { program: manager, packages: [], install: `pip3 install --break-system-packages ${manager}` };
    const toolchain = { name: manager, needs: [PYTHON, need] };
    if (manager === 'uv') {
      const verify = tested ? `uv run${declared ? '' : ' --with pytest'} pytest` : undefined;
      return {
        ...toolchain,
        setup: `uv sync${tree.has('uv.lock') ? ' --locked' : ''}${extras(project, (name) => ` --extra ${name}`)}`,
        verify,
      };
    }
    const setup = `poetry install${tested && !declared ? ' && poetry run pip install pytest' : ''}`;
    return { ...toolchain, setup, verify: tested ? 'poetry run pytest' : undefined };
  }

  const files = tree.paths.filter((path) => REQUIREMENTS.test(path)).map((path) => `-r ${path}`);
  // A pyproject.toml may hold nothing but a linter's settings.
  const isPackage = project ?? builder ?? tree.has('setup.py');
  const wanted = extras(project, (name) => `,${name}`).slice(1);
  const sources = [...files, ...(isPackage ? [wanted ? `-e '.[${wanted}]'` : '-e .'] : [])];
  if (sources.length === 0) return undefined;
  return {
    name: 'pip',
    setup: `python3 -m venv .venv && .venv/bin/pip install ${sources.join(' ')}${tested ? ' pytest' : ''}`,
    verify: tested ? '.venv/bin/python -m pytest' : undefined,
    needs: [PYTHON],
  };
}

function extras(project: Pyproject['project'] | undefined, spell: (name: string) => string): string {
  return Object.keys(project?.['optional-dependencies'] ?? {})
    .filter((name) => /^(dev|tests?|testing)$/.test(name))
    .map(spell)
    .join('');
}

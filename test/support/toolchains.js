// Real toolchains, laid out under a scratch machine's home as their installers would.
// Each returns `{ path, command, output }`: the folders to put first on PATH, a shell command that works only with
// that toolchain and leaves the working directory alone, and a pattern for what it prints.
import { execFileSync, spawnSync } from 'node:child_process';
import { realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { need } from './sandboxes.js';

export const TOOLCHAINS = { 'nvm-style Node': nvmNode, 'a Python virtual environment': pythonVenv, rustup };

export function nvmNode(_context, machine) {
  const prefix = join(machine.home, '.nvm/versions/node', process.version);
  const tool = join(prefix, 'lib/node_modules/greet');
  machine.write(
    join(tool, 'cli.js'),
    "#!/usr/bin/env node\nconsole.log(require('./word'), process.execPath);\n",
    0o755,
  );
  machine.write(join(tool, 'word.js'), "module.exports = 'hello from';\n");
  machine.write(join(prefix, 'bin/.keep'), '');
  share(process.execPath, join(prefix, 'bin/node'));
  symlinkSync('../lib/node_modules/greet/cli.js', join(prefix, 'bin/greet'));
  return { path: join(prefix, 'bin'), command: 'greet', output: /hello from .*\/\.nvm\/versions\/node\// };
}

export function pythonVenv(context, machine) {
  const python = '/usr/bin/python3';
  need(context, spawnSync(python, ['-c', 'import venv']).status !== 0 && 'needs python3');
  // A base interpreter where uv keeps its own, beside folders that must stay hidden.
  const base = join(machine.home, '.local/share/uv/python/cpython');
  const library = machine.run(python, ['-c', 'import os; print(os.path.dirname(os.__file__))']);
  for (const folder of ['bin', 'lib']) machine.write(join(base, folder, '.keep'), '');
  share(realpathSync(python), join(base, 'bin/python3'));
  symlinkSync(library, join(base, 'lib', basename(library)));
  const venv = join(machine.home, '.virtualenvs/app');
  machine.run(join(base, 'bin/python3'), ['-m', 'venv', '--without-pip', venv]);
  machine.write(join(venv, 'lib', basename(library), 'site-packages/greet.py'), "word = 'hello from'\n");
  return {
    path: join(venv, 'bin'),
    command: `python -B -c 'import greet, sys; print(greet.word, sys.base_prefix)'`,
    output: /hello from .*\/uv\/python\/cpython/,
  };
}

export function rustup(context, machine) {
  const env = { ...process.env, PATH: `${homedir()}/.cargo/bin:${process.env.PATH}` };
  const found = spawnSync('sh', ['-c', 'command -v rustup && rustc --print sysroot'], { env, encoding: 'utf8' });
  need(context, found.status !== 0 && 'needs rustup and a Rust toolchain');
  const [program, sysroot] = found.stdout.trim().split('\n');
  const bin = join(machine.home, '.cargo/bin');
  const toolchain = join(machine.home, '.rustup/toolchains/installed');
  for (const folder of [bin, toolchain]) machine.write(join(folder, '.keep'), '');
  machine.write(join(machine.home, '.cargo/credentials.toml'), '[registry]\ntoken = "dummy"\n');
  machine.write(
    join(dirname(dirname(toolchain)), 'settings.toml'),
    'version = "12"\ndefault_toolchain = "installed"\n',
  );
  share(realpathSync(program), join(bin, 'rustup'));
  for (const name of ['cargo', 'rustc']) symlinkSync('rustup', join(bin, name));
  for (const part of ['bin', 'lib']) share(join(sysroot, part), join(toolchain, part));
  return {
    path: bin,
    command:
      '(cd "$(mktemp -d)" && cargo init -q --vcs none --name app && cargo check -q --offline && rustc --print sysroot)',
    output: /\/home\/\.rustup\/toolchains\/installed/,
  };
}

// Hard links where the file system allows, because a toolchain is hundreds of megabytes.
function share(source, target) {
  execFileSync('sh', ['-c', 'cp -rl "$1" "$2" 2>/dev/null || { rm -rf "$2"; cp -r "$1" "$2"; }', 'sh', source, target]);
}

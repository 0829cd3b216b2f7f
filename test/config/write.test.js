import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inspectConfig } from '../../src/config/load.ts';
import { writeCommands } from '../../src/config/write.ts';
import { configFiles } from './config-files.js';

const FILES = [
  '# Kept',
  '---\n# Kept\n',
  '# Kept\nidleSeconds: 5\n',
  '\uFEFFVerify: old # Kept\r\nidleSeconds: 5\r\n',
  'verify:\nidleSeconds: 5\n# Kept\n',
  '{ idleSeconds: 5 } # Kept\n',
  'verify: | # Kept\n  one\n  two\nagents: { claude: { model: 1.10 } }\n',
];

test('any command is read back as given, and all else in the file stays', () => {
  const { load, paths, repository } = configFiles();
  const pieces = fc.constantFrom('npm', ' ', ': ', ' #', '!', '*', '"', "'", '\\', '\n', '[', 'null', '~', 'é', '&&');
  const commands = fc.array(pieces, { minLength: 1 }).map((all) => all.join('').trim());
  fc.assert(
    fc.property(fc.constantFrom(...FILES), commands, (text, verify) => {
      const { config: before } = load('', text);
      writeCommands(repository, { verify }, ['.env']);
      const { config } = inspectConfig(paths, repository);
      expect(config).toEqual({ ...before, verify: verify || undefined, setByRepository: config.setByRepository });
      expect(readFileSync(join(repository, '.vibepod/config.yaml'), 'utf8')).toContain('# Kept');
    }),
  );
});

test('the suggestion for copy is made once, and works when uncommented', () => {
  const { load, repository } = configFiles();
  const file = writeCommands(repository, { setup: 'make' }, ['.env', 'api/.env']);
  expect(writeCommands(repository, {}, ['.env'])).toBeUndefined();
  const uncommented = readFileSync(file, 'utf8').replace(/^# (?=copy| )/gm, '');
  expect(load('', uncommented).config.copy).toEqual(['.env', 'api/.env']);
});

test('nothing is written through a link', () => {
  const { repository, write, paths } = configFiles();
  const own = write(join(paths.config, 'config.yaml'), 'profile: work\n');
  write(join(repository, 'README.md'), '');
  symlinkSync(paths.config, join(repository, '.vibepod'));
  expect(() => writeCommands(repository, { verify: 'make' }, [])).toThrow('is a symbolic link');
  expect(readFileSync(own, 'utf8')).toBe('profile: work\n');
});

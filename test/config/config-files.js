import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { inspectConfig } from '../../src/config/load.ts';
import { scratch } from '../support/scratch.js';

/** Loads a user's file and a repository's in this process, on a scratch machine. */
export function configFiles(env = {}) {
  const machine = scratch();
  const paths = { config: machine.configDir, state: machine.stateDir };
  const repository = join(machine.home, 'app');
  const variables = { HOME: machine.home, VP_BOARD_URL: '', VP_BOARD_TOKEN: '', VP_PROFILE: '', ...env };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());

  function load(userText, repositoryText = '') {
    machine.write(join(paths.config, 'config.yaml'), userText);
    machine.write(join(repository, '.vibepod/config.yaml'), repositoryText);
    return inspectConfig(paths, repository);
  }

  /** The message of the error that loading gives. */
  function refusal(...texts) {
    try {
      load(...texts);
    } catch (error) {
      return error.message;
    }
    throw new Error('The config was accepted.');
  }

  return { ...machine, paths, repository, load, refusal };
}

import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../errors.ts';
import type { Paths } from './paths.ts';

export const DEFAULT_PROFILE = 'default';
export const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
export const PROFILE_NAME_FIX =
  'Use up to 64 lower-case letters, digits, "_" and "-", starting with a letter or digit.';

/** Where an agent's login is kept. The folder may not exist yet. */
export function loginDirectory(paths: Paths, profile: string, agentName: string): string {
  return join(profileDirectory(paths, profile), 'agents', agentName);
}

export function requireProfile(paths: Paths, profile: string): void {
  const profiles = listProfiles(paths);
  if (profiles.includes(requireProfileName(profile))) return;
  throw new UserError(
    `There is no profile "${profile}". Use one of ${profiles.join(', ')}, or run: vp profile create ${profile}`,
  );
}

/** `origin` names where the name came from. */
export function requireProfileName(name: string, origin = "A profile's name"): string {
  if (PROFILE_NAME.test(name)) return name;
  throw new UserError(`${origin} cannot be "${name}". ${PROFILE_NAME_FIX}`);
}

export function listProfiles(paths: Paths): string[] {
  const created = foldersIn(join(paths.config, 'profiles')).filter((name) => PROFILE_NAME.test(name));
  return [...new Set([DEFAULT_PROFILE, ...created])];
}

/** The agents that have saved anything in the profile. */
export function agentsIn(paths: Paths, profile: string): string[] {
  const agents = foldersIn(join(profileDirectory(paths, profile), 'agents'));
  return agents.filter((agent) => readdirSync(loginDirectory(paths, profile, agent)).length > 0);
}

export function createProfile(paths: Paths, profile: string): void {
  if (listProfiles(paths).includes(profile)) {
    throw new UserError(`The profile "${profile}" already exists. Use it with --profile ${profile}.`);
  }
  mkdirSync(join(profileDirectory(paths, profile), 'agents'), { recursive: true, mode: 0o700 });
}

export function requireRemovable(paths: Paths, profile: string): void {
  if (profile === DEFAULT_PROFILE) throw new UserError('The default profile cannot be removed. Name another one.');
  requireProfile(paths, profile);
}

/** Deletes the profile with its logins. */
export function removeProfile(paths: Paths, profile: string): void {
  requireRemovable(paths, profile);
  rmSync(profileDirectory(paths, profile), { recursive: true });
}

function profileDirectory(paths: Paths, profile: string): string {
  return profile === DEFAULT_PROFILE ? paths.config : join(paths.config, 'profiles', requireProfileName(profile));
}

function foldersIn(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory).sort() : [];
  return names.filter((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.isDirectory());
}

// What each backend can do, known without setting one up, so that a command can refuse before anything is queued.
import { EXIT, UserError } from '../errors.ts';
import type { Abilities } from './agent.ts';

const ALL: Abilities = { resume: true, fork: true, steer: true, permit: true };
// A program from the config asks for no approvals, so there are none to withhold from a person.
const ANY_PROGRAM: Abilities = { resume: false, fork: false, steer: false, permit: true };
const ABILITIES = new Map<string, Abilities>([
  ['claude', ALL],
  ['codex', ALL],
  ['gemini', { resume: true, fork: false, steer: false, permit: false }],
  ['opencode', { resume: true, fork: true, steer: false, permit: false }],
  ['stub', ALL],
]);
const WORDING: Record<keyof Abilities, string> = {
  resume: 'resume a session',
  fork: 'fork a session',
  steer: 'take a message during its turn',
  permit: 'put its tool approvals to a person, which --permissions ask needs',
};
const EFFORTS = new Map([
  ['claude', ['low', 'medium', 'high', 'xhigh', 'max']],
  ['codex', ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']],
  ['gemini', []],
]);

export function abilitiesOf(backend: string): Abilities {
  return ABILITIES.get(backend) ?? ANY_PROGRAM;
}

export function requireAbility(backend: string, ability: keyof Abilities): void {
  if (abilitiesOf(backend)[ability]) return;
  const able = [...ABILITIES.keys()].filter((name) => name !== 'stub' && abilitiesOf(name)[ability]);
  throw new UserError(`${backend} cannot ${WORDING[ability]}. These agents can: ${able.join(', ')}.`, EXIT.usage);
}

/** Where the levels depend on the model or the program, any word will do. */
export function requireEffort(backend: string, effort: string | null | undefined): void {
  if (effort === undefined || effort === null) return;
  const levels = EFFORTS.get(backend);
  if (levels ? levels.includes(effort) : /^[a-z][a-z0-9-]{0,31}$/.test(effort)) return;
  const fix = !levels
    ? 'Use a word such as low or high'
    : levels.length
      ? `Use one of ${levels.join(', ')}`
      : 'It takes none';
  throw new UserError(`"${effort.slice(0, 40)}" is not a reasoning effort of ${backend}. ${fix}.`, EXIT.usage);
}

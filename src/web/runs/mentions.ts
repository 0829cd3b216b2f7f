import type { Machine } from '../../board/runners/records.ts';

const MOST_OFFERED = 6;

export interface Mention {
  /** `@<agent>` or `#<session>`. */
  reference: string;
  hint: string;
}

/** What the `@` or `#` word that ends `before` could become, and where that word starts. */
export function mentionsFor(before: string, machines: Machine[]): { start: number; offers: Mention[] } {
  const [word = '', sign, typed = ''] = /(?<=^|\s)([@#])<?([^\s<>]*)$/.exec(before.slice(-200)) ?? [];
  const agents = [...new Set(machines.flatMap((machine) => machine.agents))];
  const all =
    sign === '@'
      ? agents.map((name) => ({ reference: `@<${name}>`, hint: '' }))
      : machines.flatMap(({ sessions }) => sessions.map(({ id, title }) => ({ reference: `#<${id}>`, hint: title })));
  const fits = ({ reference, hint }: Mention): boolean =>
    sign !== undefined && `${reference} ${hint}`.toLowerCase().includes(typed.toLowerCase());
  const begins = ({ reference }: Mention): number =>
    Number(reference.slice(2).toLowerCase().startsWith(typed.toLowerCase()));
  const offers = all.filter(fits).sort((a, b) => begins(b) - begins(a));
  return { start: before.length - word.length, offers: offers.slice(0, MOST_OFFERED) };
}

import { z } from 'zod';
import { scrubber } from '../../text/redact.ts';
import type { Grant } from './reception.ts';

export interface Tool {
  description: string;
  input: z.ZodObject;
  readOnly?: boolean;
  /** Takes what `input` has parsed. */
  call(input: unknown): Promise<string>;
}

/** A run's tools, by name. None of them takes an id, so none can name another run. */
export function toolsOf({ actions, token }: Grant): Map<string, Tool> {
  const scrub = scrubber([token]);
  const text = (longest: number) => z.string().max(longest).overwrite(scrub).trim();
  const words = (longest: number) => text(longest).min(1);

  const tools = new Map<string, Tool>();
  function add<Shape extends z.ZodRawShape>(
    name: string,
    { shape, ...about }: { description: string; shape: Shape; readOnly?: boolean },
    call: ((input: z.infer<z.ZodObject<Shape>>) => Promise<string>) | undefined,
  ): void {
    if (call) tools.set(name, { ...about, input: z.strictObject(shape), call: call as Tool['call'] });
  }

  add(
    'current',
    { description: 'Read the card or task that you are working on, with its history.', shape: {}, readOnly: true },
    actions.current,
  );
  add(
    'report',
    {
      description:
        'Tell the people who follow this work how it stands: "progress" at any time, "done" when it is finished, or ' +
        '"blocked" when you cannot go on. After done or blocked, end your turn. Done work is still verified.',
      shape: { kind: z.enum(['progress', 'done', 'blocked']), text: words(4000).describe('What happened, or why') },
    },
    actions.report,
  );
  add(
    'ask',
    {
      description:
        'Ask a person, and wait for the answer. Use it for a decision that is not yours, not for what you can look up.',
      shape: {
        text: words(4000).describe('The question, with what is needed to answer it'),
        choices: z.array(words(200)).max(10).optional().describe('Answers to offer'),
      },
    },
    actions.ask,
  );
  add(
    'propose',
    {
      description:
        'Propose a follow-up card for work that you noticed and should not do now. A person decides whether to plan it.',
      shape: {
        title: words(200),
        details: text(20_000).default(''),
        acceptanceCriteria: z.array(words(500)).max(20).default([]),
      },
    },
    actions.propose,
  );
  return tools;
}

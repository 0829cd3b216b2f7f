import { useState } from 'preact/hooks';
import { announce } from './changes.ts';

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  /** A form's submit handler. */
  submit(work: (fields: Record<string, string>) => Promise<unknown>): (event: SubmitEvent) => void;
  isBusy: boolean;
  error?: Error;
}

/** Something that a person asked for, and how it went. */
export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, 'isBusy' | 'error'>>({ isBusy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      // What the person acted on may have been out of date.
      announce();
      setState({ isBusy: false, error: error as Error });
    }
  }
  return {
    ...state,
    run,
    submit: (work) => (event) => {
      event.preventDefault();
      const fields = Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
      if (!state.isBusy) void run(() => work(fields));
    },
  };
}

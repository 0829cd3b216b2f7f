/** What the worker or daemon does for one run's tools. A rejection reaches the agent as the tool's error. */
export interface RunServices {
  /** The card or task, with enough of its story to carry on after a resume. */
  current(): Promise<object>;
  /** Resolves to the reply for the agent. */
  report(kind: 'progress' | 'done' | 'blocked', text: string): Promise<string>;
  /** Resolves to undefined when nobody answered. */
  ask(question: { text: string; choices?: string[] }): Promise<string | undefined>;
  /** Absent where there is no board to add to. Resolves to the reply for the agent. */
  propose?(card: { title: string; details: string; acceptanceCriteria: string[] }): Promise<string>;
}

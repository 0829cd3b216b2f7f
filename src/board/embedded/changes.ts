import type { Store } from '../../store/store.ts';
import type { Change } from '../board.ts';

interface Row {
  position: number;
  kind: Change['kind'] | 'tokens';
  projectId: string;
  taskKey: string;
  worker: string;
  queue: string | null;
  acceptStatus: string | null;
}

export function lastChange(store: Store): number {
  return store.get<{ position: number | null }>('SELECT max(position) AS position FROM changes')?.position ?? 0;
}

/** What the store's triggers have noted after a position, each subject once. */
export function changesSince(
  store: Store,
  position: number,
): { changes: (Change & { projectId: string })[]; tokensChanged: boolean; position: number } {
  const sql = `SELECT position, kind, c.projectId, taskKey, worker, queue, acceptStatus FROM changes c LEFT JOIN tasks t
      ON kind = 'cards' AND t.projectId = c.projectId AND taskNumber = CAST(substr(taskKey, instr(taskKey, '-') + 1) AS INTEGER)
    WHERE position > ? ORDER BY position`;
  const rows = store.all<Row>(sql, position);
  return {
    changes: rows.flatMap((row) => describe(row).map((change) => ({ ...change, projectId: row.projectId }))),
    tokensChanged: rows.some(({ kind }) => kind === 'tokens'),
    position: rows.at(-1)?.position ?? position,
  };
}

function describe({ kind, taskKey, worker, queue, acceptStatus }: Row): Change[] {
  if (kind === 'tokens') return [];
  const offers: Change['offers'] = [];
  if (queue !== null) offers.push(queue === '' ? 'implement' : 'review');
  if (acceptStatus === 'pending') offers.push('accept');
  return [
    {
      kind,
      taskKey: taskKey || undefined,
      worker: worker || undefined,
      offers: offers.length > 0 ? offers : undefined,
    },
  ];
}

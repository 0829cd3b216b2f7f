import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import { readStatus } from '../status/status.ts';
import { type Finding, warning } from './finding.ts';

const MOST = 5;

/** Why a sound machine may still be doing nothing: a pause, or what `vp status` calls an anomaly. */
export async function checkStandstill(store: Store, board: Config['board']): Promise<Finding[]> {
  const { pauses, anomalies } = await readStatus(store, board, undefined);
  const lines = [
    ...pauses.map(({ kind, what, reason }) => {
      const project = kind === 'project' ? ` ${what}` : '';
      return `Paused: ${what}${reason ? ` (${reason})` : ''}. To lift that, run: vp board resume${project}`;
    }),
    ...anomalies.map(({ text }) => text),
  ];
  const more = lines.length > MOST ? ['For the rest, run: vp status'] : [];
  return lines.length > 0 ? [warning('status', [...lines.slice(0, MOST), ...more].join('\n'))] : [];
}

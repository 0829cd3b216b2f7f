import { timestamp } from '../../board/embedded/rows.ts';
import { ring, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';

const GIVEN_UP_SECONDS = 86_400;

/** The processes on this machine whose runs wait for a person. */
export function waitingOwners(store: Store): string[] {
  const sql = `SELECT DISTINCT owner FROM requests WHERE closedAt IS NULL AND status = 'waiting' AND owner NOT NULL`;
  return store.all<{ owner: string }>(sql).map(({ owner }) => owner);
}

/** Withdraws the requests of runs that died with their owner, or whose machine has long been silent. */
export async function withdrawOrphans(store: Store): Promise<void> {
  const owners = waitingOwners(store);
  const alive = await Promise.all(owners.map((owner) => ring(store, owner)));
  const dead = JSON.stringify(owners.filter((_, index) => !alive[index]));
  const orphaned = `closedAt IS NULL AND status = 'waiting' AND (owner IN (SELECT value FROM json_each(?)) OR aliveUntil < ?)`;
  const values = [dead, timestamp(-GIVEN_UP_SECONDS)];
  if (!store.get(`SELECT 1 FROM requests WHERE ${orphaned}`, ...values)) return;
  store.run(`UPDATE requests SET status = 'withdrawn', closedAt = ? WHERE ${orphaned}`, timestamp(), ...values);
  await ringServers(store);
}

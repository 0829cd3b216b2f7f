import type { Config, SandboxKind } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import { killStranded } from './bubblewrap/stranded.ts';
import { OWNER_LABEL, stateLabel } from './oci/arguments.ts';
import { ask, findEngine, removal } from './oci/engine.ts';
import { NO_OWNER } from './probe.ts';

/**
 * Removes the containers of this store's dead owners, such as a reboot leaves, and their half-started bubblewraps.
 * An engine that does not answer is left for the next start to report.
 */
export async function removeLeftovers(
  kind: SandboxKind,
  isDead: (owner: string) => Promise<boolean>,
  { config, store }: { config: Config; store: Store },
): Promise<void> {
  if (kind === 'bubblewrap') return killStranded(store.directory);
  const engine = (kind === 'docker' || kind === 'podman') && findEngine(kind, config);
  if (!engine) return;
  const owner = kind === 'docker' ? `.Label "${OWNER_LABEL}"` : `index .Labels "${OWNER_LABEL}"`;
  const ours = `--filter=label=${stateLabel(store.directory)}`;
  const { stdout } = await ask(engine, ['ps', '--all', ours, `--format={{.ID}} {{${owner}}}`]);
  const dead: string[] = [];
  for (const [, id = '', name = NO_OWNER] of stdout.matchAll(/^(\w+) (.*)$/gm)) {
    if (name !== NO_OWNER && (await isDead(name))) dead.push(id);
  }
  if (dead.length > 0) await ask(engine, [...removal(engine), ...dead]);
}

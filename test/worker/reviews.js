import { nightShop } from '../support/night.js';

export const NEWER = { revision: 'newer' };

/** A script that keeps its prompt, and ends with these words and this verdict. */
export const says = (words, verdict) =>
  `cat > "$SHARED/prompt"; echo '${words}'; echo "$(grep -o 'VERDICT-[0-9a-f]*' "$SHARED/prompt" | tail -1): ${verdict}"`;

/** A workshop with VP-1 handed over by the stub. `review` runs `mine` as the reviewer `critic`. */
export async function handedOver({ details = 'Do it.', ...options } = {}) {
  const shop = await nightShop(options);
  if (shop.board) shop.board.plan({ details, repositoryLocalPath: shop.repo });
  else await shop.plan('A task', '--details', details);
  await shop.work(['--agent', 'stub']);
  const flags = (more = []) => ['--mode', 'review', '--name', 'critic', ...more];
  const verdicts = async (key) =>
    (await shop.show(key)).reports.flatMap(({ kind, verdict }) => (kind === 'review' ? [verdict] : [])).reverse();
  return {
    ...shop,
    verdicts,
    review: (more) => shop.work(flags(more)),
    startReview: (more) => shop.startWork(flags(more)),
  };
}

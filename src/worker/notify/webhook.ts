import { request } from 'undici';
import { dispatcherFor, explainCertificate } from '../../board/remote/http.ts';
import type { Notice } from './notifier.ts';

/** Slack and its like show `text`, and Discord shows `content`. */
export async function post(url: string, notice: Notice, signal: AbortSignal): Promise<void> {
  // A space of no width keeps "@channel" from being a mention, and Slack reads its own between angle brackets.
  const content = notice.text.replaceAll('@', '@\u200b');
  const text = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const body = JSON.stringify({ text, content, allowed_mentions: { parse: [] }, vp: notice });
  const dispatcher = dispatcherFor(url);
  try {
    const headers = { 'content-type': 'application/json' };
    const reply = await request(url, { method: 'POST', headers, body, dispatcher, signal }).catch(explainCertificate);
    await reply.body.dump();
    if (reply.statusCode >= 300) throw new Error(`it answered with status ${reply.statusCode}`);
  } finally {
    await dispatcher.destroy();
  }
}

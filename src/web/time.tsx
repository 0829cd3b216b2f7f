import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatDuration } from '../text/duration.ts';

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function Moment({ at }: { at: string }): VNode {
  return <time dateTime={at}>{MOMENT.format(new Date(at))}</time>;
}

export function Elapsed({ since }: { since: string }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <time dateTime={since}>{formatDuration(Math.max(now - Date.parse(since), 1000))}</time>;
}

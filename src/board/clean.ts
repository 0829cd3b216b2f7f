// What we send to either board: no text that a database or a terminal would choke on, and nothing too large.
import { plain } from '../text/plain.ts';
import { BoardError, type HandOver, type Heartbeat, type Judgement, type Release, type TaskFields } from './board.ts';
import type { Report } from './records.ts';

export const MAX_BODY_BYTES = 2 * 1024 * 1024;

export const MAX_COMMITS = 200;
const MAX_INT32 = 2 ** 31 - 1;
const MAX_NOTE = 20_000;
const MAX_LINE = 500;
// Well above what a board keeps, so that it does the usual cutting, yet three such texts fit in one body.
const MAX_TEXT = 100_000;

export function cleanReport(report: Report): Report {
  const output = report.verifyOutput && cleanText(report.verifyOutput);
  return {
    outcome: report.outcome,
    kind: report.kind,
    verdict: report.verdict,
    feedback: cleanNote(report.feedback),
    summary: cleanNote(report.summary, MAX_TEXT) ?? '',
    commits: report.commits
      .filter(({ sha }) => /^[0-9a-f]{4,64}$/i.test(sha))
      .slice(0, MAX_COMMITS)
      .map(({ sha, subject }) => ({ sha, subject: cleanNote(subject, MAX_LINE) ?? '' })),
    branchName: cleanNote(report.branchName, MAX_LINE),
    verifyCommand: cleanNote(report.verifyCommand),
    verifyExitCode: clamp(report.verifyExitCode, -MAX_INT32 - 1),
    // Cut to just under the board's 16,000, or it would cut again and miscount what is missing.
    verifyOutput: output && output.length > MAX_TEXT ? cutMiddle(output, 2000, 13_900) : output || undefined,
    durationSeconds: clamp(report.durationSeconds, 0),
    failureReason: cleanNote(report.failureReason),
    startedAt: report.startedAt,
    finishedAt: report.finishedAt,
    agent: cleanNote(report.agent, MAX_LINE),
    workerName: cleanNote(report.workerName, MAX_LINE),
  };
}

/** Undefined when nothing is left. */
export function cleanNote(note: string | undefined, most = MAX_NOTE): string | undefined {
  return cutEnd(cleanText(note ?? '').trim(), most) || undefined;
}

export function cleanEnding<Ending extends HandOver | Release | Judgement>(ending: Ending): Ending {
  return { ...ending, note: cleanNote(ending.note) };
}

export function cleanHeartbeat(beat: Heartbeat): Heartbeat {
  return { ...beat, statusReason: cleanNote(beat.statusReason) };
}

/** A card's text is refused rather than cut: the agent must see all of it. */
export function cleanFields<Fields extends TaskFields>(fields: Fields): Fields {
  if (Buffer.byteLength(JSON.stringify(fields)) > MAX_BODY_BYTES) throw tooLarge();
  const text = (value: string | undefined): string | undefined => value && cleanText(value).trim();
  const list = (values?: string[]): string[] | undefined =>
    values && [...new Set(values.flatMap((value) => text(value) || []))];
  return {
    ...fields,
    title: text(fields.title),
    details: text(fields.details),
    labels: list(fields.labels),
    acceptanceCriteria: list(fields.acceptanceCriteria),
    dependsOn: list(fields.dependsOn),
    repositoryLocalPath: text(fields.repositoryLocalPath),
    repositoryRemoteUrl: text(fields.repositoryRemoteUrl),
    githubIssueUrl: text(fields.githubIssueUrl),
  };
}

/** A person's answer or feedback, which is never cut either. */
export function cleanMessage(name: string, message: string): string {
  const { details } = cleanFields({ details: message });
  if (details) return details;
  throw new BoardError('invalid', `The ${name} must not be blank.`);
}

export function tooLarge(): BoardError {
  return new BoardError(
    'invalid',
    'A card holds at most 2 MiB of text. Put long material in the repository, and name the file in the details.',
  );
}

/** Lengths are in code points, as the board counts them. */
export function cutEnd(text: string, most: number): string {
  const kept = head(text, most);
  return kept.length < text.length ? `${kept}\n\n[… truncated …]` : text;
}

export function cutMiddle(text: string, first: number, last: number): string {
  let length = 0;
  for (const _ of text) length++;
  if (length <= first + last) return text;
  const tail = [...text.slice(-2 * last)].slice(-last).join('');
  return `${head(text, first)}\n\n[… ${length - first - last} characters omitted …]\n\n${tail}`;
}

function head(text: string, most: number): string {
  return text.length <= most ? text : [...text.slice(0, 2 * most)].slice(0, most).join('');
}

export function cleanText(text: string): string {
  return plain(text).toWellFormed();
}

function clamp(value: number | undefined, least: number): number | undefined {
  if (value === undefined || Number.isNaN(value)) return undefined;
  return Math.min(Math.max(Math.round(value), least), MAX_INT32);
}

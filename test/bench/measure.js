import { readFileSync } from 'node:fs';

export const ROUNDS = Number(process.env.VP_BENCH_ROUNDS ?? 5);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the contenders in turn, `rounds` times. Each returns its own figure; this gives their medians. */
export async function alternate(rounds, ...contenders) {
  const figures = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) figures[index].push(await contender(round));
  }
  return figures.map(median);
}

export const ms = (value) => `${value < 10 ? value.toFixed(2) : Math.round(value).toLocaleString('en')} ms`;
export const ratio = (ours, theirs) => `${(ours / theirs).toFixed(2)} ×`;

/** A line of /proc/PID/status, such as VmHWM, in megabytes. */
export function megabytes(pid, field) {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

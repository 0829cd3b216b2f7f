import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSE_ON_EXEC = 0o2000000;
let inherited: { descriptors: number[]; nothing: number } | undefined;

/** Extends a child's `stdio` so that descriptors which our own parent left open lead to /dev/null. */
export function withoutInherited<Entry>(stdio: Entry[]): (Entry | number | 'ignore')[] {
  if (process.platform !== 'linux') return stdio;
  inherited ??= { descriptors: findInherited(), nothing: openSync('/dev/null', 'r') };
  const { descriptors, nothing } = inherited;
  const length = Math.max(stdio.length - 1, ...descriptors) + 1;
  return Array.from({ length }, (_, index) => stdio[index] ?? (descriptors.includes(index) ? nothing : 'ignore'));
}

// Node closes low descriptors on exec by itself, but stops looking at the first gap above 15.
function findInherited(): number[] {
  return readdirSync('/proc/self/fdinfo')
    .map(Number)
    .filter((descriptor) => {
      const info = `/proc/self/fdinfo/${descriptor}`;
      const flags = descriptor > 2 && existsSync(info) && readFileSync(info, 'utf8').match(/^flags:\s*(\d+)/m)?.[1];
      return flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC);
    });
}

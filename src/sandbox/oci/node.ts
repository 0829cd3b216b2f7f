import { basename } from 'node:path';
import type { NodeForRuns } from '../sandbox.ts';
import type { Traits } from './traits.ts';

const PLACE = '/run/vp-node';

/** The image's Node or, failing that, this machine's with its own loader and libraries, which fit any image. */
export function nodeForContainers({ virtual }: Traits): NodeForRuns {
  if (virtual) return { commands: [['node']], mounts: [] };
  const libraries = sharedObjects().filter((path) => path.startsWith('/') && !path.endsWith('.node'));
  const placeOf = (path: string): string => `${PLACE}/${basename(path)}`;
  const loader = libraries.find((path) => /^ld(-linux|-musl|64\.so)/.test(basename(path)));
  const loading = loader ? [placeOf(loader), '--library-path', PLACE] : [];
  return {
    commands: [['node'], [...loading, placeOf(process.execPath)]],
    mounts: [process.execPath, ...libraries].map((source) => ({ source, target: placeOf(source), writable: false })),
  };
}

function sharedObjects(): string[] {
  // A full report would look up the name of every peer that we are connected to.
  const report = Object.assign(process.report, { excludeNetwork: true }).getReport();
  return (report as { sharedObjects: string[] }).sharedObjects;
}

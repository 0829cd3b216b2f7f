import { spawn } from 'node:child_process';
import { hostPath } from '../config/host-path.ts';

const INHIBITORS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['systemd-inhibit', '--what=idle:sleep', '--who=vp', '--why=An agent is working on a task'],
  darwin: ['caffeinate', '-i'],
};

/** Asks the machine not to sleep, where it can be asked, until the returned function is called or we die. */
export function keepAwake(): () => void {
  const [program, ...args] = INHIBITORS[process.platform] ?? [];
  if (!program) return () => {};
  const { VP_BOARD_TOKEN: _, ...inherited } = process.env;
  const env = { ...inherited, PATH: hostPath() };
  // `cat` lasts exactly as long as our end of its pipe.
  const inhibitor = spawn(program, [...args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, env });
  inhibitor.on('error', () => {}).unref();
  return () => void inhibitor.stdin.destroy();
}

import type { VNode } from 'preact';
import type { Project } from '../../board/records.ts';

export function NoMachine({ project }: { project: Project }): VNode {
  const here = `vp config allow-dir .\nvp workspace add --project ${project.key}\nvp daemon`;
  const isLoopback = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const address = isLoopback ? `http://THIS-HOST:${location.port}` : location.origin;
  return (
    <section class="report">
      <h2>Connect a machine</h2>
      <p>A run needs a machine that lends it a checkout. On the board's own machine, inside one:</p>
      <pre class="log">{here}</pre>
      <p>
        On another, which must be able to reach this board, first set these. Make the token here, with{' '}
        <code>vp board token create NAME --project {project.key}</code>
      </p>
      <pre class="log">export VP_BOARD_URL={address} VP_BOARD_TOKEN=vbp_…</pre>
    </section>
  );
}

import type { VNode } from 'preact';
import { BoardView } from './board/board-view.tsx';
import { useEvents } from './data/changes.ts';
import type { View } from './frame.tsx';
import { MachinesView } from './machines/machines-view.tsx';
import { RunsView } from './runs/runs-view.tsx';

export function ProjectPage(props: Omit<View, 'lost'>): VNode {
  const lost = useEvents(props.project.id) && (
    <p class="notice bad" role="alert">
      The connection to the board is lost, so this may be out of date. Trying again…
    </p>
  );
  const [, section] = props.place.split('/');
  const Shown = section === 'runs' ? RunsView : section === 'machines' ? MachinesView : BoardView;
  return <Shown {...props} lost={lost} />;
}

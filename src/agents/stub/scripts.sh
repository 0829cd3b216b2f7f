report() { tool report '{"kind":"'"$1"'","text":"'"$2"'"}'; }

block() {
  report blocked "$1"
  end_turn false "NEEDS INPUT: $1"
}

finish() {
  [ -z "$VP_STUB_VERDICT" ] || end_turn false "$VP_STUB_VERDICT"
  case $VP_TASK_KEY in
    '' | *[!A-Za-z0-9_-]*) key=task ;;
    *) key=$VP_TASK_KEY ;;
  esac
  file=stub-$key.txt
  report progress 'Working on it.'
  act Write '{"file_path":"'"$file"'"}'
  # Appending gives a retry something to commit too.
  echo "The stub worked on $key." >>"$file" &&
    git add -f -- "$file" >&2 &&
    git -c user.name='vp stub' -c user.email=stub@vp.invalid -c commit.gpgsign=false -c maintenance.auto=false \
      commit -q --no-verify -m "Add a line to $file" >&2 ||
    end_turn true "Could not commit $file."
  report done "Done: committed $file."
  end_turn false "Done: committed $file."
}

ask() {
  question='Shall I write the file?'
  emit waiting >>"$VP_STUB_HISTORY"
  if [ "$VP_STUB_TOOLS" = 1 ]; then
    start_server "$@"
    tool ask '{"text":"'"$question"'","choices":["Yes","No"]}'
  else
    request can_use_tool AskUserQuestion '{"questions":[{"question":"'"$question"'"}]}'
  fi
  case $line in *'"text":"Nobody has answered.'* | *'"isError":true'* | *'"behavior":"deny"'*) block "$question" ;; esac
  emit answered >>"$VP_STUB_HISTORY"
}

heard= pipes= calls=0 turn=1 last=
read -r _
[ "$VP_STUB_SCRIPT" = hang ] && linger
emit '{"type":"system","subtype":"init","session_id":"'"$VP_STUB_SESSION"'"}'
if [ "$VP_STUB_RESUMED" = 1 ] && [ -f "$VP_STUB_HISTORY" ]; then
  while read -r line; do
    last=$line
    [ "$line" != turn ] || turn=$((turn + 1))
  done <"$VP_STUB_HISTORY"
  say "Turn $turn of session $VP_STUB_SESSION."
else
  : >"$VP_STUB_HISTORY"
fi
emit turn >>"$VP_STUB_HISTORY"

case $VP_STUB_SCRIPT in
  report-and-finish)
    say 'Working on it.'
    finish
    ;;
  ask-then-finish)
    # A session that was left waiting is resumed with its answer.
    [ "$last" = waiting ] || ask "$@"
    say 'I have my answer.'
    finish
    ;;
  permission-then-finish)
    request can_use_tool Bash '{"command":"git commit"}'
    case $line in *'"behavior":"allow"'*) ;; *) block 'Permission to run git commit was refused.' ;; esac
    say 'I have permission.'
    finish
    ;;
  steer-then-finish)
    say 'Waiting for a message.'
    until read -r line || exit 1; is_steer; do :; done
    finish
    ;;
  crash)
    echo 'The stub crashed, as its script says.' >&2
    exit 3
    ;;
  usage-limit)
    emit '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 3600))'}}'
    result false "You've hit your session limit · resets in 1h"
    [ "$VP_STUB_EXIT" = 1 ] || linger
    ;;
  *)
    end_turn true "The stub has no script $VP_STUB_SCRIPT. Use one of $VP_STUB_SCRIPTS."
    ;;
esac

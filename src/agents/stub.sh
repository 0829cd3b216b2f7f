# Speaks Claude Code's stream-json, and needs only sh and git.

used='"total_cost_usd":0.01,"modelUsage":{"stub":{"inputTokens":1000,"outputTokens":200}}'

emit() { printf '%s\n' "$1"; }
say() { emit '{"type":"assistant","message":{"content":[{"type":"text","text":"'"$1"'"}]}}'; }
result() { emit '{"type":"result","subtype":"success","is_error":'"$1"',"result":"'"$2"'",'"$used"'}'; }
linger() { exec sleep 2147483647; }

end_turn() {
  say "$2"
  result "$1" "$2"
  [ "$VP_STUB_EXIT" = 1 ] || while read -r _; do :; done
  [ "$1" = false ]
  exit
}

# Leaves the reply in $answer.
ask() {
  emit '{"type":"control_request","request_id":"1","request":{"subtype":"can_use_tool","tool_name":"'"$1"'","input":'"$2"'}}'
  read -r answer || end_turn true 'No answer came.'
}

finish() {
  [ -z "$VP_STUB_VERDICT" ] || end_turn false "$VP_STUB_VERDICT"
  case $VP_TASK_KEY in
    '' | *[!A-Za-z0-9_-]*) key=task ;;
    *) key=$VP_TASK_KEY ;;
  esac
  file=stub-$key.txt
  emit '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"file_path":"'"$file"'"}}]}}'
  # Appending gives a retry something to commit too.
  echo "The stub worked on $key." >>"$file" &&
    git add -f -- "$file" >&2 &&
    git -c user.name='vp stub' -c user.email=stub@vp.invalid -c commit.gpgsign=false -c maintenance.auto=false \
      commit -q --no-verify -m "Add a line to $file" >&2 ||
    end_turn true "Could not commit $file."
  end_turn false "Done: committed $file."
}

read -r _
[ "$VP_STUB_SCRIPT" = hang ] && linger
emit '{"type":"system","subtype":"init","session_id":"'"$VP_STUB_SESSION"'"}'

case $VP_STUB_SCRIPT in
  report-and-finish)
    say 'Working on it.'
    finish
    ;;
  ask-then-finish)
    ask AskUserQuestion '{"questions":[{"question":"Shall I write the file?","options":[{"label":"Yes"},{"label":"No"}]}]}'
    say 'I have my answer.'
    finish
    ;;
  permission-then-finish)
    ask Bash '{"command":"git commit"}'
    case $answer in
      *'"behavior":"allow"'*) say 'I have permission.' ;;
      *) end_turn true 'Permission was refused.' ;;
    esac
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

# The first process of every run. Arguments: a descriptor to read, one to write, then the command.
trap 'vp_stopped=1' TERM
# A round trip with the owner: if it died while the sandbox was being built, nothing starts.
echo >&"$2" && IFS= read -r vp_exports <&"$1" || exit 125
shift 2
# This shell's own remarks, such as "Killed", are not the command's output.
exec 3<&0 4>&2 2>/dev/null

vp_run() {
  exec 2>&4 3<&- 4>&-
  vp_newline='
'
  eval "$vp_exports"
  # Only here is an image's PATH known.
  [ -z "$VP_RUN_BIN" ] || export PATH="$VP_RUN_BIN:$PATH"
  exec "$@"
}

[ -z "$vp_stopped" ] || exit 143
# In the foreground, because a background job ignores SIGINT and so would all its children.
if [ -S /dev/stdin ]; then
  # A socket cannot be opened as /dev/stdin; a pipe can.
  { command -p cat <&3 4>&- & } | vp_run "$@"
else
  (vp_run "$@")
fi
exit $?

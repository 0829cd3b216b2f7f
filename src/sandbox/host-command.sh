# Leads the process group of a command on the host. Its owner holds descriptor 3, which closes however the owner dies.
trap 'vp_stopped=1' TERM
# This shell's own remarks, such as "Killed", are not the command's output.
exec 4>&2 2>/dev/null

# `timeout`, `setsid` and shells with job control leave the group. On Linux they are known by the run's variable.
vp_signal_strays() {
  for vp_file in $(command -p grep -lF "VP_RUN_ID=${VP_RUN_ID:?}" /proc/[0-9]*/environ); do
    read -r vp_stat <"${vp_file%environ}stat" || continue
    vp_group=${vp_stat##*) ? }
    vp_group=${vp_group#* }
    [ "${vp_group%% *}" = $$ ] || kill -s "$1" "${vp_stat%% *}"
  done
}

{
  trap '' TERM INT HUP
  while read -r _ <&3; do vp_signal_strays TERM; done
  vp_signal_strays KILL
  kill -s KILL 0
} >/dev/null 4>&- &

[ -z "$vp_stopped" ] || exit 143
(exec "$@" 2>&4 3<&- 4>&-)
exit $?

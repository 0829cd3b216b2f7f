# Runs one container, and removes it when descriptor 3 closes: the owner holds the other end, so that is when it dies.
# Arguments: the engine's client, its words for removal, the container's name, then the arguments of `run`.
engine=$1 removal=$2 name=$3
shift 3
remove() { "$engine" $removal "$name" >/dev/null 2>&1; }

{ read -r _ <&3; remove; } >/dev/null 2>&1 &
# An owner that dies before the container exists is covered too: its entry then reads no reply, and ends.
"$engine" run --name "$name" "$@" 3<&-
code=$?
kill $! 2>/dev/null
# `run --rm` has removed it, unless the client itself failed.
[ $code = 0 ] || remove
exit $code

# Runs in a sandbox once a run is dead, in its workspace. Commits what the run left, then prints findings,
# an empty line, and a pack of the new objects. The host trusts none of it.
#
#   check    only prove that the fence stands and git works
#   all      commit every leftover file on the branch
#   tracked  commit changes to tracked files, and remove untracked ones
#   aside    put leftovers in a rescue commit, not on the branch
#   commits  leave the files alone
#   discard  put the files back as they are in $start
#   pristine the same, and remove ignored files too, except those that we provided
#   lfs      print the new Git LFS objects
set -eu
private=$1 seed=$2 branch=$3 farewell=$4
# It may be started while the run still works. Its order comes when that is dead.
read -r mode start kind message
trap '[ $? != 0 ] || printf %s "$farewell"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_LITERAL_PATHSPECS=1 LC_ALL=C
workspace=$PWD
scratch=$private/vp
wanted=

g() { git --git-dir="$private" --work-tree="$workspace" -c core.hooksPath=/dev/null -c core.quotePath=false "$@"; }
say() { printf '%s\n' "$*"; }
rescue() {
  say "rescue $1 $2"
  wanted="$wanted $1"
}

# Runs a command with each line of a file, if there is one, as more arguments. $1 goes before each line.
with_lines() {
  prefix=$1 file=$2
  shift 2
  if [ -f "$file" ]; then while IFS= read -r line; do set -- "$@" "$prefix$line"; done <"$file"; fi
  "$@"
}

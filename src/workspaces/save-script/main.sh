# Carries out the order.

if [ "$mode" = check ]; then
  [ -e "$(git rev-parse --git-dir)/vp/fence" ] || { echo "the mount over .git is missing" >&2 && exit 1; }
  g cat-file -e "$start"
  exit
fi

if [ "$mode" = lfs ]; then
  new_lfs_objects | while read -r object; do
    say "${object##*/} $(wc -c <"$object")"
    cat "$object"
  done
  exit
fi

# The run may have left locks, pipes, or a config and index that hide its changes.
restore_private() {
  find "$private" -type d ! -perm -700 -exec chmod u+rwx {} \; -o \( -name '*.lock' -o -type p \) -exec rm -rf {} + -prune
  (cd "$private" && rm -rf vp index config info shallow commondir objects/info)
  cp -Rp "$seed/." "$private"
}

# The first save sets the run's own index aside. One that follows a crash must not overwrite it.
[ -e "$private/run-index" ] || [ ! -f "$private/index" ] || mv "$private/index" "$private/run-index"
restore_private

if [ "$mode" = discard ] || [ "$mode" = pristine ]; then
  [ "$mode" = discard ] && clean=-ffdq || clean=-ffdxq
  survey >/dev/null
  g read-tree -u --reset "$start"
  with_lines --exclude= "$scratch/spared" g clean $clean
  restore_submodules $clean
  exit
fi

step_aside() {
  say "trouble $1"
  [ "$mode" = commits ] || mode=aside
}
unfinished=
for marker in MERGE_HEAD:merge CHERRY_PICK_HEAD:cherry-pick REVERT_HEAD:revert rebase-merge:rebase rebase-apply:rebase; do
  [ ! -e "$private/${marker%:*}" ] || unfinished=${marker#*:}
done
head= head_tree= on=
if position=$(g rev-parse HEAD 'HEAD^{tree}' --symbolic-full-name HEAD -- 2>/dev/null); then
  set -- $position
  head=$1 head_tree=$2 on=$3
fi
if [ -z "$on" ]; then
  g rev-parse --git-dir >/dev/null
  head=$start head_tree=$(g rev-parse "$start^{tree}")
  # An unborn branch starts from the empty tree, and may still have no commit.
  [ "$head" != "$head_tree" ] || on=$(g symbolic-ref HEAD)
fi
if [ -n "$unfinished" ]; then
  step_aside "left an unfinished $unfinished"
elif [ "$on" != "$branch" ]; then
  step_aside "left its branch"
fi

if [ "$mode" = commits ]; then check_submodule_commits; else commit_leftovers; fi
[ "$mode" != aside ] || say "aside"
[ "$mode" != all ] || rescue_ignored

# What we provided, such as a .env, stays out of the history too, even if the run forced it in.
if [ -f "$scratch/provided" ] && [ -n "$(with_lines '' "$scratch/provided" g rev-list -1 --full-history "$branch" "^$start" -- 2>/dev/null)" ]; then
  say "note The run's commits held files that setup or copy had provided, so they were squashed into one without them"
  squashed=$(
    export GIT_INDEX_FILE="$scratch/index"
    g read-tree "$branch"
    g rm -rqf --cached --sparse --ignore-unmatch --pathspec-from-file="$scratch/provided"
    g commit-tree -p "$start" -m "$message" "$(g write-tree)"
  )
  g update-ref "$branch" "$squashed"
  [ "$mode" = aside ] || head=$squashed
fi
[ ! -d "$private/lfs" ] || [ -z "$(new_lfs_objects)" ] || say lfs

g for-each-ref --format='%(objectname) %(refname)' refs/heads refs/tags refs/stash refs/nested >"$scratch/now"
grep -vxFf "$scratch/refs" "$scratch/now" >"$scratch/new" || true
tip=$start
while read -r object name; do [ "$name" != "$branch" ] || tip=$object; done <"$scratch/new"
say "tip $tip"
[ "$head" = "$tip" ] || rescue "$head" head

while read -r object name; do
  case $name in
  "$branch") ;;
  refs/nested/*) rescue "$object" nested ;;
  refs/stash)
    say "trouble left work in a stash"
    for entry in $object $(g log -g --format=%H refs/stash --); do rescue "$entry" stash; done
    ;;
  *)
    if ! g merge-base --is-ancestor "$object" "$tip" 2>/dev/null; then
      say "trouble left work on ${name#refs/*/}"
      rescue "$object" "${name#refs/*/}"
    fi
    ;;
  esac
done <"$scratch/new"
if grep -vxFf "$scratch/now" "$scratch/refs" >"$scratch/gone"; then
  sed -n '1,10s|^[^ ]* refs/[^/]*/|trouble moved or deleted |p' "$scratch/gone"
fi

echo
printf '%s\n' "$tip" $wanted "^$start" | g pack-objects -q --revs --local --stdout

# Runs in a sandbox once a run is dead, in its workspace. Commits what the run left, then prints findings,
# an empty line, and a pack of the new objects. The host trusts none of it.
#
#   check    only prove that the fence stands and git works
#   all      commit every leftover file on the branch
#   tracked  commit changes to tracked files, and remove untracked ones
#   aside    put leftovers in a rescue commit, not on the branch
#   commits  leave the files alone
#   discard  put the files back as they are in $start
set -eu
mode=$1 private=$2 seed=$3 branch=$4 start=$5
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

if [ "$mode" = check ]; then
  [ -e "$(git rev-parse --git-dir)/vp/fence" ] || { echo "the mount over .git is missing" >&2 && exit 1; }
  g cat-file -e "$start"
  exit
fi

# Prints the nested `.git` entries. On the way it opens closed folders, and removes the pipes that would hang git.
survey() {
  find . -path ./.git -prune -o -type d ! -perm -700 -exec chmod u+rwx {} \; -name '' -o \
    -name .git -prune -print -o -type p -exec rm -f {} +
}

# The run may have left locks, pipes, or a config and index that hide its changes.
restore_private() {
  find "$private" -type d ! -perm -700 -exec chmod u+rwx {} \; -o \( -name '*.lock' -o -type p \) -exec rm -rf {} + -prune
  (cd "$private" && rm -rf vp config info shallow commondir objects/info)
  cp -Rp "$seed/." "$private"
}

is_submodule() {
  g ls-tree "$start" -- "$1" | grep -q '^160000' ||
    g config --file .gitmodules --get-regexp '\.path$' 2>/dev/null | sed 's/^[^ ]* //' | grep -qxF -- "$1"
}

inside_submodule() {
  ancestor=$1
  while ! is_submodule "$ancestor"; do
    case $ancestor in */*) ancestor=${ancestor%/*} ;; *) return 1 ;; esac
  done
}

# Git would record a nested repository as a pointer and drop its files. Make them ordinary files, and rescue its history.
flatten() {
  folder=$1
  if GIT_LITERAL_PATHSPECS=0 g check-ignore -q -- "./$folder" 2>/dev/null || inside_submodule "$folder"; then return; fi
  moved=$(mktemp -d "$private/nested.XXXXXX")/git
  mv "./$folder/.git" "$moved"
  g update-index --force-remove -- "$folder"
  if [ -d "$moved" ]; then
    say "note $folder was a repository of its own; its files were committed as ordinary files"
    find "$moved" -type p -exec rm -f {} +
    tips=$(git --git-dir="$moved" rev-list --no-walk --all --not --remotes --tags 2>/dev/null || true)
    [ -n "$tips" ] || return 0
    if [ ! -e "$moved/shallow" ] && printf '%s\n' $tips | git --git-dir="$moved" pack-objects -q --revs --stdout | g unpack-objects -q; then
      for tip in $tips; do g update-ref "refs/nested/$tip" "$tip"; done
    else
      say "keep the history of the nested repository $folder could not be saved"
    fi
  else
    say "trouble left a second worktree in $folder"
    mode=aside
  fi
}

# A submodule's contents are in no commit of ours, so work inside one can only be kept where it is.
check_submodule() {
  folder=$1
  if ! is_submodule "$folder"; then
    say "keep $folder points at a commit that no repository has"
  elif [ -e "./$folder/.git" ]; then
    g reset -q "$head" -- "$folder"
    unsaved=$(cd "./$folder" && git status --porcelain 2>&1 && git rev-list -1 --all --not --remotes --tags 2>&1) || unsaved=yes
    if [ -n "$unsaved" ]; then say "keep the submodule $folder has changes of its own"; else rm -rf "./$folder" && mkdir "./$folder"; fi
  elif [ -n "$(ls -A "./$folder" 2>/dev/null)" ]; then
    say "keep files were written into the submodule $folder"
  fi
}

stage() {
  g add "$1" --sparse 2>/dev/null && return
  chmod -R u+rwX . 2>/dev/null || true
  g add "$1" --sparse
}

commit_leftovers() {
  nested=$(survey)
  g read-tree --reset "$head"
  if [ "$mode" = tracked ]; then
    g clean -ffdq
    stage -u
  else
    while IFS= read -r entry; do
      entry=${entry#./}
      [ -z "$entry" ] || flatten "${entry%/.git}"
    done <<EOF
$nested
EOF
    stage -A
  fi
  g ls-files -s | sed -n 's/^160000 [^	]*	//p' >"$scratch/submodules"
  while IFS= read -r entry; do check_submodule "$entry"; done <"$scratch/submodules"
  tree=$(g write-tree)
  [ "$tree" != "$head_tree" ] || return 0
  if [ -n "$(GIT_INDEX_FILE=$private/run-index g ls-files -u 2>/dev/null)" ] && [ "$mode" != aside ]; then
    say "trouble left unresolved conflicts"
    mode=aside
  fi
  head=$(g commit-tree -p "$head" -m "$VP_MESSAGE" "$tree")
  [ "$mode" = aside ] || g update-ref "$branch" "$head"
}

# The first save sets the run's own index aside. One that follows a crash must not overwrite it.
[ -e "$private/run-index" ] || [ ! -f "$private/index" ] || mv "$private/index" "$private/run-index"
rm -rf "$private/index"
restore_private

if [ "$mode" = discard ]; then
  survey >/dev/null
  g read-tree -u --reset "$start"
  g clean -ffdq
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
read -r head head_tree on <<EOF || true
$(g rev-parse HEAD 'HEAD^{tree}' --symbolic-full-name HEAD -- 2>/dev/null | tr '\n' ' ')
EOF
if [ -z "$on" ]; then
  g rev-parse --git-dir >/dev/null
  head=$start head_tree=$(g rev-parse "$start^{tree}")
fi
if [ -n "$unfinished" ]; then
  step_aside "left an unfinished $unfinished"
elif [ "$on" != "$branch --" ]; then
  step_aside "left its branch"
fi

[ "$mode" = commits ] || commit_leftovers
[ "$mode" != aside ] || say "aside"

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
grep -vxFf "$scratch/now" "$scratch/refs" | sed -n '1,10s|^[^ ]* refs/[^/]*/|trouble moved or deleted |p'

echo
printf '%s\n' "$tip" $wanted "^$start" | g pack-objects -q --revs --local --stdout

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

if [ "$mode" = check ]; then
  [ -e "$(git rev-parse --git-dir)/vp/fence" ] || { echo "the mount over .git is missing" >&2 && exit 1; }
  g cat-file -e "$start"
  exit
fi

new_lfs_objects() {
  [ -d "$private/lfs/objects" ] || return 0
  read -r objects <"$seed/objects/info/alternates"
  (cd "$private/lfs/objects" && find . -type f ! -size 0) | while read -r object; do
    [ -e "$objects/../lfs/objects/$object" ] || say "$private/lfs/objects/$object"
  done
}

if [ "$mode" = lfs ]; then
  new_lfs_objects | while read -r object; do
    say "${object##*/} $(wc -c <"$object")"
    cat "$object"
  done
  exit
fi

# Runs a command with each line of a file, if there is one, as more arguments. $1 goes before each line.
with_lines() {
  prefix=$1 file=$2
  shift 2
  if [ -f "$file" ]; then while IFS= read -r line; do set -- "$@" "$prefix$line"; done <"$file"; fi
  "$@"
}

# Puts the submodules that the host filled back as it filled them. $1 is for git clean.
restore_submodules() {
  [ -f "$scratch/filled" ] || return 0
  while read -r number commit folder; do
    mkdir -p "./$folder"
    set -- "$1" git -C "./$folder" --git-dir="$private/modules/$number" --work-tree=. -c core.hooksPath=/dev/null
    (
      clean=$1 && shift
      "$@" update-ref --no-deref HEAD "$commit"
      "$@" read-tree -u --reset HEAD
      with_lines --exclude= "$private/modules/$number/vp/spared" "$@" clean "$clean"
    )
  done <"$scratch/filled"
}

# Prints the nested `.git` entries. On the way it opens closed folders, and removes the pipes that would hang git.
survey() {
  find . -path ./.git -prune -o -type d ! -perm -700 -exec chmod u+rwx {} \; -name '' -o \
    -name .git -prune -print -o -type p -exec rm -f {} +
}

# The run may have left locks, pipes, or a config and index that hide its changes.
restore_private() {
  find "$private" -type d ! -perm -700 -exec chmod u+rwx {} \; -o \( -name '*.lock' -o -type p \) -exec rm -rf {} + -prune
  (cd "$private" && rm -rf vp index config info shallow commondir objects/info)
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
      say "keep left a repository in $folder whose history could not be saved"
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
    say "keep made $folder point at a commit that no repository has"
  elif [ -e "./$folder/.git" ]; then
    g reset -q "$head" -- "$folder"
    unsaved=$(cd "./$folder" && git read-tree --reset HEAD && git status --porcelain --ignore-submodules=none &&
      git rev-list -1 --all --not --remotes --tags) || unsaved=yes
    if [ -n "$unsaved" ]; then
      say "keep changed the submodule $folder"
    elif ! cut -d ' ' -f 2- "$scratch/filled" 2>/dev/null | grep -qxF -- "$(git -C "./$folder" rev-parse HEAD) $folder"; then
      # Clean, but not as the host filled it. The host fills it again for the commit that the branch names.
      rm -rf "./$folder" && mkdir "./$folder"
    fi
  elif [ -n "$(ls -A "./$folder" 2>/dev/null)" ]; then
    say "keep wrote files into the submodule $folder"
  fi
}

check_submodule_commits() {
  [ -f "$scratch/filled" ] || return 0
  while read -r number commit folder; do
    made=$(git --git-dir="$private/modules/$number" --work-tree=. rev-list -1 --all --not --remotes --tags "$commit") || made=yes
    [ -z "$made" ] || say "keep made commits in the submodule $folder (modules/$number)"
  done <"$scratch/filled"
}

stage() {
  g add "$1" --sparse 2>/dev/null && return
  chmod -R u+rwX . 2>/dev/null || true
  g add "$1" --sparse
}

# Git takes a file for changed when it would now store it differently, as one with CRLF from before a `text` attribute.
unstage_untouched() {
  g diff-index --cached --diff-filter=M "$head" | grep '^:\(100...\) \1 ' >"$scratch/changed" || return 0
  cut -f 2 "$scratch/changed" | g hash-object --no-filters --stdin-paths >"$scratch/raw"
  while read -r bits _ was entry && read -r is <&5; do
    [ "$is" != "$was" ] || printf '%s %s\t%s\n' "${bits#:}" "$was" "${entry#*	}"
  done <"$scratch/changed" 5<"$scratch/raw" | g update-index --index-info
}

# An ignored file is in no commit, yet it may be source that a careless pattern caught. Tools' own output is left out.
rescue_ignored() {
  [ -e .gitignore ] || return 0
  tools='node_modules|bower_components|vendor|v?env|target|build|dist|out|bin|obj|coverage|htmlcov|tmp|logs?|Pods|__pycache__'
  g ls-files -oi --exclude-standard --directory --no-empty-directory |
    grep -Ev "(^|/)(($tools)/|\.)|\.(py[co]|log|o|a|so|class|tsbuildinfo|egg-info/)\$|^\"" >"$scratch/ignored" || return 0
  : >>"$scratch/spared"
  with_lines '' "$scratch/ignored" g ls-files -o --exclude-from="$scratch/spared" -- | grep -v '/$\|^"' | head -n 500 >"$scratch/ignored-files"
  [ -s "$scratch/ignored-files" ] || return 0
  say "note The agent left ignored files, which are not on the branch: $(head -n 5 "$scratch/ignored-files" | tr '\n' ' ')"
  # With a fixed date, the same files make the same commit in every round.
  if object=$(
    export GIT_INDEX_FILE="$scratch/ignored-index" GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
    with_lines ./ "$scratch/ignored-files" sh -c 'find "$@" -size -2048' sh | g update-index --add --stdin &&
      g commit-tree -m 'Ignored files' "$(g write-tree)"
  ); then rescue "$object" ignored; fi
}

commit_leftovers() {
  nested=$(survey)
  # The usual case, in two steps: the run has committed everything.
  if [ "$mode $kind $nested" = "all simple " ] && g add -A --sparse 2>/dev/null && [ "$(g write-tree)" = "$head_tree" ]; then return; fi
  g read-tree --reset "$head"
  if [ "$mode" = tracked ]; then
    with_lines --exclude= "$scratch/spared" g clean -ffdq
    restore_submodules -ffdq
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
  [ ! -f "$scratch/provided" ] || g rm -rqf --cached --sparse --ignore-unmatch --pathspec-from-file="$scratch/provided"
  g ls-files -s | sed -n 's/^160000 [^	]*	//p' >"$scratch/submodules"
  while IFS= read -r entry; do check_submodule "$entry"; done <"$scratch/submodules"
  unstage_untouched
  tree=$(g write-tree)
  [ "$tree" != "$head_tree" ] || return 0
  if [ -n "$(GIT_INDEX_FILE=$private/run-index g ls-files -u 2>/dev/null)" ] && [ "$mode" != aside ]; then
    say "trouble left unresolved conflicts"
    mode=aside
  fi
  head=$(g commit-tree -p "$head" -m "$message" "$tree")
  [ "$mode" = aside ] || g update-ref "$branch" "$head"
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
[ -z "$(new_lfs_objects)" ] || say lfs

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

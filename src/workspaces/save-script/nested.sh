# Repositories inside the workspace: submodules, and those that the run made.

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

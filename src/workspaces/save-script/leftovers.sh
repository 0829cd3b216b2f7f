# The files that the run did not commit.

# Prints the nested `.git` entries. On the way it opens closed folders, and removes the pipes that would hang git.
survey() {
  find . -path ./.git -prune -o -type d ! -perm -700 -exec chmod u+rwx {} \; -name '' -o \
    -name .git -prune -print -o -type p -exec rm -f {} +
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

# What the run wrote in the folders that setup created. The seed is as old as the run.
written_in_provided() {
  [ -f "$scratch/provided" ] || return 0
  sed 's|$|/|' "$scratch/provided" | grep -Fxf - "$scratch/ignored" | while IFS= read -r entry; do
    find "./${entry%/}" -type f -newer "$seed/config" | sed -n 's|^\./||p'
  done
}

# An ignored file is in no commit, yet it may be source that a careless pattern caught. Tools' own output is left out.
rescue_ignored() {
  [ -e .gitignore ] || [ -f "$scratch/provided" ] || return 0
  tools='node_modules|bower_components|vendor|v?env|target|build|dist|out|bin|obj|coverage|htmlcov|tmp|logs?|Pods|__pycache__'
  output="(^|/)(($tools)/|\.)|\.(py[co]|log|o|a|so|class|tsbuildinfo|egg-info/)\$|^\""
  g ls-files -oi --exclude-standard --directory --no-empty-directory | grep -Ev "$output" >"$scratch/ignored" || return 0
  : >>"$scratch/spared"
  {
    with_lines '' "$scratch/ignored" g ls-files -o --exclude-from="$scratch/spared" --
    written_in_provided | grep -Ev "$output"
  } | grep -v '/$\|^"' | head -n 500 >"$scratch/ignored-files"
  [ -s "$scratch/ignored-files" ] || return 0
  say "note The agent left ignored files, which are not on the branch: $(head -n 5 "$scratch/ignored-files" | tr '\n' ' ')"
  # With a fixed date, the same files make the same commit in every round.
  if object=$(
    export GIT_INDEX_FILE="$scratch/ignored-index" GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
    with_lines ./ "$scratch/ignored-files" sh -c 'find "$@" -size -2048' sh | g update-index --add --stdin &&
      g commit-tree -m 'Ignored files' "$(g write-tree)"
  ); then rescue "$object" ignored; fi
}

# The usual case. A dry run, since git would store every file checked out in the last second again: the objects
# that it has are read-only, so it cannot freshen them.
all_committed() {
  g diff-tree -r "$start" "$head" >"$scratch/committed" &
  left=$(g add -A -n --sparse 2>/dev/null) || left=unknown
  wait $! && [ -z "$left" ] || return 1
  # Git does not look inside a submodule.
  while read -r _ bits _; do [ "$bits" != 160000 ] || return 1; done <"$scratch/committed"
}

commit_leftovers() {
  nested=$(survey)
  g read-tree --reset "$head"
  if [ "$mode $kind $nested" = "all simple " ] && all_committed; then return; fi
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

new_lfs_objects() {
  [ -d "$private/lfs/objects" ] || return 0
  read -r objects <"$seed/objects/info/alternates"
  (cd "$private/lfs/objects" && find . -type f ! -size 0) | while read -r object; do
    [ -e "$objects/../lfs/objects/$object" ] || say "$private/lfs/objects/$object"
  done
}

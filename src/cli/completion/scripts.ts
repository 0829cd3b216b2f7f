// Each script asks the program at every Tab, so none goes stale. The answer is `:files`, or lines of word, tab, description.
export const SCRIPTS = {
  bash: (name: string): string => `_${identifier(name)}_complete() {
  local word words=()
  # Bash splits --flag=value into three words.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    if [[ $word == :files ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$word"); fi
  done < <(${name} completion bash --complete -- "\${words[@]}" "\${COMP_WORDS[COMP_CWORD]#=}" 2>/dev/null)
}
complete -F _${identifier(name)}_complete ${name}`,

  zsh: (name: string): string => `_${identifier(name)}_complete() {
  local -a found
  found=(\${(f)"$(${name} completion zsh --complete -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if [[ $found == :files ]]; then
    compset -P '--*='
    _files
  else
    found=(\${\${found//:/\\\\:}/$'\\t'/:})
    found=(\${found%:})
    _describe ${name} found
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _${identifier(name)}_complete ${name}`,

  fish: (name: string): string => `function __${identifier(name)}_complete
  set -l current (commandline -ct)
  set -l found (${name} completion fish --complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if test "$found" = :files
    __fish_complete_path "$current"
  else
    string join \\n -- $found
  end
end
complete -c ${name} -f -a '(__${identifier(name)}_complete)'`,
};

function identifier(name: string): string {
  return name.replaceAll('-', '_');
}

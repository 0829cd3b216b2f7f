# Speaks Claude Code's stream-json, and MCP. Texts are kept as the inside of a JSON string.

used='"total_cost_usd":0.01,"modelUsage":{"stub":{"inputTokens":1000,"outputTokens":200}}'

emit() { printf '%s\n' "$1"; }
say() { emit '{"type":"assistant","message":{"content":[{"type":"text","text":"'"$1"'"}]}}'; }
act() { emit '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"'"$1"'","input":'"$2"'}]}}'; }
result() { emit '{"type":"result","subtype":"success","is_error":'"$1"',"result":"'"$2"'",'"$used"'}'; }
linger() { exec sleep 2147483647; }

# Succeeds if $line is a steer, which it echoes as a receipt and adds to $heard.
is_steer() {
  case $line in '{"type":"user"'*) ;; *) return 1 ;; esac
  emit "$line"
  line=${line#*'"content":"'}
  heard="$heard${heard:+\\n}Heard: ${line%'"}}'}"
}

end_turn() {
  said="$heard${heard:+\\n}$2"
  say "$said"
  result "$1" "$said"
  [ "$VP_STUB_EXIT" = 1 ] || while heard= && read -r line; do
    if is_steer; then say "$heard" && result "$1" "$heard"; fi
  done
  [ "$1" = false ]
  exit
}

# Leaves the reply in $line.
request() {
  emit '{"type":"control_request","request_id":"1","request":{"subtype":"'"$1"'","tool_name":"'"$2"'","input":'"$3"'}}'
  while read -r line; do is_steer || return 0; done
  exit 1
}

start_server() {
  pipes=$(mktemp -d) && mkfifo "$pipes/in" "$pipes/out" || end_turn true 'Could not make pipes for the MCP server.'
  "$@" <"$pipes/in" >"$pipes/out" &
  exec 3>"$pipes/in" 4<"$pipes/out"
  rm -r "$pipes"
  rpc initialize '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"stub","version":"1"}}'
  emit '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
}

rpc() {
  calls=$((calls + 1))
  emit '{"jsonrpc":"2.0","id":'$calls',"method":"'"$1"'","params":'"$2"'}' >&3
  while read -r line <&4; do
    case $line in *'"id":'$calls[,}]*) return ;; esac
  done
  end_turn true 'The MCP server closed.'
}

# Calls one of vp's tools: by the server if that is started, or else by the same code without the process between.
tool() {
  [ "$VP_STUB_TOOLS" = 1 ] || return 0
  act "mcp__vp__$1" "$2"
  if [ -n "$pipes" ]; then rpc tools/call '{"name":"'"$1"'","arguments":'"$2"'}'; else request call_tool "$1" "$2"; fi
}

## Settings for vp. Copy this file to where `vp config path --global` says, and remove the "# " before what you change.
## A repository's .vibepod/config.yaml has the same form, but takes only the settings marked [repository].
## Values are the defaults, unless marked [example].

# board:
##   The address of a vibepod-board. Without it, vp uses its embedded board. [example]
#   url: http://localhost:3000
##   The board's API token. [example]
#   token: vbp_your_token

## The set of saved logins to use.
# profile: default

## The agent to start when none is named. [repository]
# default_agent: claude

## What confines a run: auto, bubblewrap, podman, docker, or none.
# sandbox: auto

## none, host, or a container network's name. Without it: outbound only, with a private loopback. [example]
# network: none

## Ports on this machine's loopback that runs may reach. [example]
# hostPorts: [5432]

## Git remotes that a worker may clone and push to, for cards that have no checkout here. [example]
# allowedRemotes: ["git@github.com:acme/app.git"]

# limits:
##   The most memory that a container may use.
#   memory: 8g
##   The most processes in a container.
#   processes: 4096

## A shell command that installs dependencies. Its result is cached until a lock file changes. [repository] [example]
# setup: npm ci

## Untracked files of the checkout, such as .env, that each worktree gets too. They are never committed. [repository] [example]
# copy: [.env]

## A shell command that must pass before a task moves to Review. [repository] [example]
# verify: npm test

## Where verify runs: sandbox, or host, which runs the agent's code with your permissions.
# verifyOn: sandbox

## How long an agent may linger after its turn before SIGTERM, and again before SIGKILL. [repository]
# sessionExitSeconds: 2

## How long an agent may be silent before a note says so. 0 turns the note off. [repository]
# idleSeconds: 1200

## Who approves an agent's tool calls: auto allows what stays in the sandbox, and ask asks you in the inbox.
# permissions: auto

## How long an agent waits for your answer. Then its work is parked, or the permission denied.
# answerSeconds: 600

# delegation:
##   How long a chain of agents that start agents may be.
#   depth: 3
##   How many unfinished runs one agent may have started.
#   fanOut: 8

# daemon:
##   How many agents the daemon runs at once.
#   jobs: 8

# notify:
##   A shell command to run on a hand-over, block, question or pause. It gets the event as JSON on stdin. [example]
#   command: notify-send vp "$VP_TEXT"
##   An address to post the same events to, such as a Slack or Discord webhook. [example]
#   webhook: https://hooks.example.com/your-secret

# logs:
##   How many days transcripts are kept.
#   keepDays: 30
##   The size of all transcripts together.
#   totalMegabytes: 2048
##   The size of one run's transcript.
#   runMegabytes: 32

# agents:
##   claude, codex, or a name of your own.
#   mine:
##     The program and its arguments. Replaces a built-in agent's program, or defines a new agent. [example]
#     command: [sh, /opt/agents/mine.sh]
##     The container image to run in. [example]
#     image: node:22
##     Whether the repository's .vibepod/overlay is built on top of the image. [repository]
#     overlay: true
##     The model that the agent uses. [repository] [example]
#     model: sonnet
##     Variables for the agent and for verify. [example]
#     env:
#       NODE_ENV: test
##     Host paths to show in the sandbox, as SOURCE[:TARGET][:ro]. ./ is the config file's folder. [example]
#     mounts: ["/opt/agents:ro"]
##     The same as mounts, except that ./ is the repository. [example]
#     volumes: ["./fixtures:/fixtures:ro"]
##     Shell commands run in the sandbox before the agent. [example]
#     init: [npm ci]

# providers:
##   The name that --provider takes.
#   local:
##     The address of the model endpoint. [example]
#     baseUrl: http://127.0.0.1:11434
##     The variable in vp's environment that holds the endpoint's key. [example]
#     keyEnv: LOCAL_MODEL_KEY
##     The model to ask this endpoint for. [example]
#     model: qwen3-coder

# repositories:
##   The path of your checkout.
#   ~/src/shop:
##     Variables for setup, the agent and verify. [example]
#     env: { TZ: UTC }
##     Host paths for setup, the agent and verify, as SOURCE[:TARGET][:ro]. [example]
#     mounts: ["~/fixtures:/fixtures:ro"]
##     Secret variables for setup, the agent and verify, each from env:NAME or file:PATH. [example]
#     secrets: { LICENCE_KEY: "env:APP_LICENCE_KEY" }
#     setup:
##       Variables for setup alone. [example]
#       env: { CI: "true" }
##       Host paths for setup alone, as SOURCE[:TARGET][:ro]. [example]
#       mounts: ["~/wheels:/wheels:ro"]
##       Secret variables for setup alone, each from env:NAME or file:PATH. [example]
#       secrets: { NPM_TOKEN: "file:~/.secrets/npm" }
#     agent:
##       Variables for the agent alone. [example]
#       env: { LOG_LEVEL: debug }
##       Host paths for the agent alone, as SOURCE[:TARGET][:ro]. [example]
#       mounts: ["~/notes:/notes:ro"]
##       Secret variables for the agent alone, each from env:NAME or file:PATH. [example]
#       secrets: { DOCS_TOKEN: "env:DOCS_TOKEN" }
#     verify:
##       Variables for verify alone. [example]
#       env: { PGHOST: 127.0.0.1 }
##       Host paths for verify alone, as SOURCE[:TARGET][:ro]. [example]
#       mounts: ["~/golden:/golden:ro"]
##       Secret variables for verify alone, each from env:NAME or file:PATH. [example]
#       secrets: { PGPASSWORD: "env:TEST_DB_PASSWORD" }

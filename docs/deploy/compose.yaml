# A board and three workers. See ../many-machines.md.
name: vp

x-common: &common
  image: localhost/vp
  build:
    context: ../..
    dockerfile: docs/deploy/Containerfile
    args: [BASE, AGENTS]
  pull_policy: never
  init: true
  restart: on-failure
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-worker: &worker
  <<: *common
  command: [board, work, --agent, "${VP_AGENT:-claude}", --poll, 1m]
  environment: [VP_BOARD_URL=http://board:3000, VP_BOARD_TOKEN, ANTHROPIC_API_KEY, OPENAI_API_KEY]
  # What bubblewrap needs to build the agent's sandbox: the calls for namespaces and mounts, and a /proc of its own.
  security_opt:
    - no-new-privileges
    - seccomp=./seccomp.json
    - systempaths=unconfined
    - apparmor=unconfined
  stop_grace_period: 1m
  depends_on:
    board: { condition: service_healthy }
  healthcheck:
    # Healthy while the board counts this machine's worker as online.
    test:
      - CMD
      - node
      - -e
      - >-
        const { workers } = JSON.parse(child_process.execSync('vp board workers --json'));
        process.exit(workers.some((one) => one.machine === os.hostname() && one.status !== 'offline') ? 0 : 1)
    interval: 30s
    start_period: 1m

services:
  board:
    <<: *common
    command: [board, serve, --host, 0.0.0.0, --allow-host, board]
    environment: [VP_ADMIN_PASSWORD]
    ports: ["127.0.0.1:3000:3000"]
    security_opt: [no-new-privileges]
    volumes: ["board:/home/vp"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 5s
      start_period: 1m

  worker-1:
    <<: *worker
    hostname: worker-1
    volumes: ["worker-1:/home/vp", &settings "./worker.yaml:/home/vp/.config/vibepod/config.yaml:ro"]
  worker-2:
    <<: *worker
    hostname: worker-2
    volumes: ["worker-2:/home/vp", *settings]
  worker-3:
    <<: *worker
    hostname: worker-3
    volumes: ["worker-3:/home/vp", *settings]

volumes:
  board:
  worker-1:
  worker-2:
  worker-3:

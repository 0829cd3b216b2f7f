# The config of each worker in compose.yaml.
allowedRemotes:
  - git@github.com:acme/app.git

sandbox: bubblewrap
# The container's network, not the machine's. A private one inside it would need /dev/net/tun.
network: host

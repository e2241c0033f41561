# For the external-dns chart, not Traefik's. It then makes no record that points at a private address.
# Helm replaces lists, so add these to the extraArgs that you have.
extraArgs:
  - --exclude-target-net=10.0.0.0/8
  - --exclude-target-net=172.16.0.0/12
  - --exclude-target-net=192.168.0.0/16
  - --exclude-target-net=100.64.0.0/10
  - --exclude-target-net=fc00::/7

# Every Gateway's address is the host of edge.yaml, whatever the type of Traefik's Service.
providers:
  kubernetesGateway:
    enabled: true
    statusAddress:
      hostname: edge.example.org

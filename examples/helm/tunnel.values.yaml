# Clients reach Traefik through a tunnel, NAT or outside load balancer that the cluster cannot see.
experimental:
  localPlugins:
    statuspublisher:
      # For an older chart, drop this line and write service.type in place of service.spec.type.
      needsChart: "40.0"
      options:
        addresses: edge.example.org
service:
  spec:
    type: ClusterIP

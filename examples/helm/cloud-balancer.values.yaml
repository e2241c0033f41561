# A cloud balancer that is made from an Ingress (cloud-balancer.ingress.yaml) stands before Traefik.
# Traefik's own Ingresses get the balancer's address.
experimental:
  localPlugins:
    statuspublisher:
      # For an older chart, drop this line and write service.type in place of service.spec.type.
      needsChart: "40.0"
      options:
        # Without this, they would get the cluster IP until the balancer has its address.
        source: ingress
service:
  spec:
    # Or NodePort, for a balancer that sends to the nodes.
    type: ClusterIP

# Shows which Ingresses of class nginx would be held. No status is written, so no DNS moves.
# Give this file together with beside.values.yaml.
experimental:
  localPlugins:
    statuspublisher:
      options:
        ingressNGINX: true
        routeCheck: require
        dryRun: true
        # The page has no login. Reach it with: kubectl port-forward deployment/traefik 9180
        listen: 127.0.0.1:9180

# The Ingresses of class nginx get Traefik's address, and DNS follows.
# First stop ingress-nginx from publishing. Give this file together with beside.values.yaml.
experimental:
  localPlugins:
    statuspublisher:
      options:
        ingressNGINX: true
        # A new Ingress gets its first address only once Traefik routes it.
        routeCheck: require

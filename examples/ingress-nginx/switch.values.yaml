# The Ingresses of class nginx get Traefik's address, and DNS follows.
# First stop ingress-nginx from publishing. Give this file together with beside.values.yaml.
experimental:
  localPlugins:
    statuspublisher:
      options:
        ingressNGINX: true
        # An Ingress that Traefik does not route keeps the address of ingress-nginx.
        routeCheck: require

# Only Ingresses with this label leave ingress-nginx. Give this file together with switch.values.yaml.
experimental:
  localPlugins:
    statuspublisher:
      options:
        moveSelector: moves-to=traefik

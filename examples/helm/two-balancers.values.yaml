# A public and an internal load balancer on the same entry points. An Ingress gets the public
# address, unless it has the class traefik-internal (two-balancers.class.yaml) or the annotation
#   traefik-status-publisher/service: traefik-internal
# Both balancers still route every host. To keep one off the public side, see public-internal.values.yaml.
experimental:
  localPlugins:
    statuspublisher:
      # For an older chart, drop this line and write internal.type in place of internal.spec.type.
      needsChart: "40.0"
      options:
        classes:
          traefik-internal:
            service: traefik-internal
ports:
  web:
    expose:
      internal: true
  websecure:
    expose:
      internal: true
service:
  additionalServices:
    # Add the annotations that make a load balancer private in your cloud.
    internal:
      spec:
        type: LoadBalancer

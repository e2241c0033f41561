# An Ingress gets the address of the Service in front of its entry points. To make one internal:
#   traefik.ingress.kubernetes.io/router.entrypoints: internal
experimental:
  localPlugins:
    statuspublisher:
      # For an older chart, drop this line and write internal.type in place of internal.spec.type.
      needsChart: "40.0"
ports:
  # Without asDefault, an Ingress that names no entry point is served on all of them.
  web:
    asDefault: true
  websecure:
    asDefault: true
  internal:
    port: 8001
    exposedPort: 80
    expose:
      default: false
      internal: true
service:
  additionalServices:
    internal:
      spec:
        # Or LoadBalancer, with the annotation that makes it private in your cloud.
        type: ClusterIP

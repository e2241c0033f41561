# For the argo-rollouts chart, not Traefik's. Needs Argo Rollouts 1.7.2 or later.
# Traefik v3 has only the API group traefik.io; before 1.10, Rollouts defaults to traefik.containo.us.
controller:
  extraArgs:
    - --traefik-api-group=traefik.io
    - --traefik-api-version=traefik.io/v1alpha1

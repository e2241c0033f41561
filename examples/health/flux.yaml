# Makes Flux wait for each Ingress's address, and fail on one that Traefik does not route.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  # Add the rest to a Kustomization of your own. The retry is for a commit that mends only a Service or a Middleware.
  retryInterval: 30s
  wait: true
  healthCheckExprs:
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      # An error from before the last edit is no failure, since that edit may mend it.
      failed: >-
        has(status.loadBalancer.ingress) && status.loadBalancer.ingress.exists(entry,
          has(entry.ports) && entry.ports.exists(port,
            has(port.error) && port.error == "traefik-status-publisher/NotRouted")) &&
        !(has(metadata.managedFields) && metadata.managedFields.exists(edit,
          !has(edit.subresource) && has(edit.time) && metadata.managedFields.all(write,
            !has(write.subresource) || !has(write.time) || edit.time >= write.time)))
      current: >-
        has(status.loadBalancer.ingress) && size(status.loadBalancer.ingress) > 0 &&
        !status.loadBalancer.ingress.exists(entry, has(entry.ports) && entry.ports.exists(port,
          has(port.error) && port.error == "traefik-status-publisher/NotRouted"))

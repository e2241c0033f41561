# The same for the Ingresses of a HelmRelease, which a Kustomization does not see. It needs helm-controller 1.5.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: shop}
  # Add the rest to a HelmRelease of your own. The retry is for a release that mends only a Service or a Middleware.
  upgrade:
    strategy: {name: RetryOnFailure, retryInterval: 30s}
  waitStrategy: {name: poller}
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

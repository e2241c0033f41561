# Two replicas behind a ClusterIP Service. Their Ingresses get its cluster IP, and turn Healthy, once Traefik routes them.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: traefik
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: ingress
  sources:
    - repoURL: https://traefik.github.io/charts
      chart: traefik
      targetRevision: 41.3.0
      helm:
        valueFiles:
          - $plugin/examples/helm/inline.values.yaml
        valuesObject:
          deployment:
            replicas: 2
          service:
            spec:
              type: ClusterIP
          experimental:
            localPlugins:
              statuspublisher:
                options:
                  # Healthy then means routed. Put no Ingress in an earlier sync wave than its backend.
                  routeCheck: require
    # Or any repository of yours that holds a copy of that file.
    - repoURL: https://github.com/traefikstatuspublisher/traefik-status-publisher
      targetRevision: v0.4.0
      ref: plugin
  syncPolicy:
    automated: {}
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true

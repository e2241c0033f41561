# Two replicas behind a ClusterIP Service. Their Ingresses get its cluster IP, and turn Healthy.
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
  source:
    repoURL: https://traefik.github.io/charts
    chart: traefik
    targetRevision: 41.3.0
    helm:
      valuesObject:
        deployment:
          replicas: 2
        service:
          spec:
            type: ClusterIP
        experimental:
          plugins:
            statuspublisher:
              moduleName: github.com/traefikstatuspublisher/traefik-status-publisher
              version: v0.2.0
        additionalArguments:
          - --providers.plugin.statuspublisher=true
        providers:
          kubernetesIngress:
            publishedService:
              enabled: false
  syncPolicy:
    automated: {}
    syncOptions:
      - CreateNamespace=true
      - ServerSideApply=true

# Traefik routes the Ingresses of class nginx too, but their status, and so DNS, stays with ingress-nginx.
experimental:
  localPlugins:
    statuspublisher:
      # For an older chart, drop this line and spell the provider kubernetesIngressNginx.
      needsChart: "40.0"
      # Helm refuses any value or flag with which Traefik itself would publish for that provider.
      besideAnotherController: true
providers:
  kubernetesIngressNGINX:
    enabled: true
    publishService:
      enabled: false
    publishStatusAddress: ""
# New Ingresses with no class keep the default that they have now.
ingressClass:
  isDefaultClass: false

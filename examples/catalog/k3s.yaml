# For a chart older than 37.4. Traefik downloads the plugin from its catalog at each start.
# Save on a server as /var/lib/rancher/k3s/server/manifests/traefik-config.yaml.
# If you have a HelmChartConfig of this name already, merge these values into it.
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata:
  name: traefik
  namespace: kube-system
spec:
  valuesContent: |
    experimental:
      plugins:
        statuspublisher:
          moduleName: github.com/traefikstatuspublisher/traefik-status-publisher
          version: v0.4.0
    additionalArguments:
      - --providers.plugin.statuspublisher=true
    providers:
      kubernetesIngress:
        publishedService:
          # k3s's own values turn this on, whatever the chart's default is.
          enabled: false

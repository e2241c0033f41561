# For a chart older than 37.4. Traefik downloads the plugin from its catalog at each start.
# Save on a server as /var/lib/rancher/rke2/server/manifests/rke2-traefik-config.yaml.
# If you have a HelmChartConfig of this name already, merge these values into it.
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata:
  name: rke2-traefik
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
      # RKE2's Traefik takes traffic on hostPorts. The plugin sees that by itself where it may
      # read its pod, which charts before 37.0 do not allow.
      - --providers.plugin.statuspublisher.source=nodes
    providers:
      kubernetesIngress:
        publishedService:
          enabled: false

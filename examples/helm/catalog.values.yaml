# Traefik downloads the plugin from its catalog at each start.
experimental:
  plugins:
    statuspublisher:
      moduleName: github.com/traefikstatuspublisher/traefik-status-publisher
      version: v0.2.0
# Helm replaces lists: if you have additionalArguments already, add the flag to yours.
additionalArguments:
  - --providers.plugin.statuspublisher=true
providers:
  kubernetesIngress:
    publishedService:
      enabled: false

# The inline values of v0.1.0, with the Go cut down to a line, and the flag that its users added by hand.
additionalArguments: [--accesslog=true, --providers.plugin.statuspublisher=true]
providers:
  kubernetesIngress:
    publishedService:
      enabled: false
deployment:
  podAnnotations:
    traefik-status-publisher/source-sha256: "97a698405dde348bfdec1706a8e73759973fb6847bd59fa8c03fa180419ef3cd"
experimental:
  localPlugins:
    statuspublisher:
      type: inlinePlugin
      moduleName: github.com/traefikstatuspublisher/traefik-status-publisher
      mountPath: /plugins-local/src/github.com/traefikstatuspublisher/traefik-status-publisher
      source:
        .traefik.yml: "type: provider"
        plugin.go: package plugin

displayName: Ingress Status Publisher
summary: Publishes Traefik's own address in the status of the Ingresses it serves, with no configuration.
type: provider
import: github.com/traefikstatuspublisher/traefik-status-publisher/plugin

# The catalog shows this as the snippet to copy, and refuses an empty one.
testData:
  enabled: true

# Lets Prometheus reach the plugin's metrics. The port serves the status page too, which has
# no login, so apply scrape.yaml first. Do not list it under ports: Traefik would take it.
experimental:
  localPlugins:
    statuspublisher:
      options:
        listen: ":9180"

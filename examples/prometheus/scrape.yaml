# Goes with listen.values.yaml. Add the labels that your Prometheus selects PodMonitors by.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: traefik-status-publisher
  namespace: ingress
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: traefik}
  podMetricsEndpoints:
    # A PodMonitor finds only ports that the pod declares, so take one and change its number.
    - port: traefik
      relabelings:
        - sourceLabels: [__address__]
          regex: (.+):\d+
          targetLabel: __address__
          replacement: ${1}:9180
---
# If a NetworkPolicy selects Traefik's pods already, add only the first rule to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: traefik-status-publisher
  namespace: ingress
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: traefik}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9180
    # Every port that is not listed gets closed. These are the chart's entry points:
    # add your own, and {port: 8443, protocol: UDP} for HTTP/3.
    - ports:
        - port: 8000
        - port: 8443
        - port: 8080
        - port: 9100

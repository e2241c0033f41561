# This Ingress routes nothing. It gets Traefik's address, which external-dns gives to its host.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: edge
spec:
  ingressClassName: traefik
  rules:
    - host: edge.example.org

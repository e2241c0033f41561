# external-dns makes shop.example.org a CNAME for the host of edge.yaml.
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: shop
  annotations:
    # external-dns reads the first from 0.22, and the second before that.
    external-dns.kubernetes.io/target: edge.example.org
    external-dns.alpha.kubernetes.io/target: edge.example.org
spec:
  entryPoints: [web]
  routes:
    - kind: Rule
      match: Host(`shop.example.org`)
      services:
        - {name: shop, port: http}

# The balancer of cloud-balancer.values.yaml, for kubectl apply. It must be in Traefik's namespace.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: balancer
  namespace: ingress
spec:
  # Name the class of your cloud's controller, and add the annotations that it needs.
  ingressClassName: cloud
  defaultBackend:
    service:
      name: traefik
      port:
        name: web

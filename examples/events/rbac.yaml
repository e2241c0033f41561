# Lets the plugin put Events on Ingresses, which Traefik's chart does not. Apply it, then set the option events=true.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: traefik-status-publisher-events
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# With rbac.namespaced, make this a RoleBinding in each namespace that Traefik watches.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: traefik-status-publisher-events
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik-status-publisher-events}
subjects:
  # The service account of the release traefik in the namespace ingress.
  - {kind: ServiceAccount, name: traefik, namespace: ingress}

# All that --check needs for the manifests of one namespace. Replace apps with yours.
apiVersion: v1
kind: ServiceAccount
metadata: {name: ingress-check, namespace: apps}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ingress-check, namespace: apps}
rules:
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [traefik.io], resources: [middlewares, tlsoptions], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ingress-check, namespace: apps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ingress-check}
subjects:
  - {kind: ServiceAccount, name: ingress-check, namespace: apps}

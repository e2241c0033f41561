# This needs rbac.yaml, and the ConfigMap that holds the plugin. A release's manifests.yaml is all three.
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: traefik
spec:
  controller: traefik.io/ingress-controller
---
apiVersion: v1
kind: Service
metadata:
  name: traefik
  namespace: ingress
spec:
  selector: {app: traefik}
  ports:
    - {name: web, port: 80, targetPort: web}
    - {name: websecure, port: 443, targetPort: websecure}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: traefik
  namespace: ingress
spec:
  selector:
    matchLabels: {app: traefik}
  template:
    metadata:
      labels: {app: traefik}
      annotations:
        # A change of this restarts the pods, which read the plugin only when they start.
        traefik-status-publisher/source-sha256: ""
    spec:
      serviceAccountName: traefik
      containers:
        - name: traefik
          image: traefik:v3.8.3
          args:
            - --entryPoints.web.address=:8000
            - --entryPoints.web.asDefault=true
            - --entryPoints.websecure.address=:8443
            - --entryPoints.websecure.asDefault=true
            - --entryPoints.websecure.http.tls=true
            - --entryPoints.traefik.address=:8080
            - --ping=true
            # The route check asks this API. This alone puts it on no entry point.
            - --api=true
            - --log.level=INFO
            - --providers.kubernetesIngress=true
            - --experimental.localPlugins.statuspublisher.moduleName=github.com/traefikstatuspublisher/traefik-status-publisher
            - --providers.plugin.statuspublisher=true
          ports:
            - {name: web, containerPort: 8000}
            - {name: websecure, containerPort: 8443}
            - {name: traefik, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ping, port: traefik}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - name: statuspublisher
              mountPath: /plugins-local/src/github.com/traefikstatuspublisher/traefik-status-publisher
              readOnly: true
      volumes:
        - name: statuspublisher
          configMap: {name: traefik-status-publisher}

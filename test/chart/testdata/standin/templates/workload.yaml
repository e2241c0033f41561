{{- define "traefik.fullname" }}{{ .Chart.Name }}{{ end }}
{{- define "traefik.namespace" }}{{ .Release.Namespace }}{{ end }}
apiVersion: apps/v1
kind: {{ .Values.deployment.kind }}
metadata: {name: {{ .Chart.Name }}}
spec:
  template:
    metadata:
      annotations: {{ tpl (toYaml .Values.deployment.podAnnotations) . | nindent 8 }}
    spec:
      containers:
        - name: traefik
          args:
            - --providers.kubernetesingress
            {{- if .Values.providers.kubernetesIngress.publishedService.enabled }}
            - --providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik
            {{- end }}
            {{- if .Values.providers.kubernetesIngressNGINX.enabled }}
            - --providers.kubernetesingressnginx
            {{- end }}
            {{- range $kind := list "plugins" "localPlugins" }}
            {{- range $alias, $plugin := get $.Values.experimental $kind }}
            - --experimental.{{ $kind }}.{{ $alias }}.moduleName={{ $plugin.moduleName }}
            {{- end }}
            {{- end }}
            {{- range .Values.additionalArguments }}
            - {{ toJson . }}
            {{- end }}

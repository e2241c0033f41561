{{- /* The chart renders this before Traefik's arguments, so it can add to them. See docs/install.md. */}}
{{- $flag := "--providers.plugin.statuspublisher" }}
{{- $inline := (.Values.experimental.localPlugins).statuspublisher }}
{{- $catalog := (.Values.experimental.plugins).statuspublisher }}
{{- $plugin := or $inline $catalog }}
{{- $dry := false }}
{{- if and $inline $catalog }}
  {{- fail "traefik-status-publisher: statuspublisher is under both experimental.localPlugins and experimental.plugins; keep one, with its options" }}
{{- end }}
{{- if $plugin }}
  {{- range compact (list (and $inline "37.4") $plugin.needsChart) }}
    {{- if semverCompare (print "<" . "-0") $.Chart.Version }}
      {{- fail (print "traefik-status-publisher: these values need Traefik's chart " . " or later, and this is " $.Chart.Version "; give helm a newer --version") }}
    {{- end }}
  {{- end }}

  {{- /* The plugin's flags that the user gives, by their names in lower case. */}}
  {{- $theirs := toStrings (default list .Values.additionalArguments) }}
  {{- $given := dict }}
  {{- range $i, $argument := $theirs }}
    {{- $parts := splitn "=" 2 $argument }}
    {{- $name := regexReplaceAll "^-+" (lower $parts._0) "--" }}
    {{- if hasPrefix (print $flag ".") (print $name ".") }}
      {{- $next := index (append $theirs "-") (add1 $i) }}
      {{- if and (eq (len $parts) 1) (hasPrefix "-" $next) }}
        {{- fail (print "traefik-status-publisher: " $argument " in additionalArguments has no value; add one, as in " $argument "=true") }}
      {{- end }}
      {{- $_ := set $given $name (ternary $next $parts._1 (eq (len $parts) 1)) }}
    {{- end }}
  {{- end }}

  {{- /* The options, flattened, become flags where the user gives none. */}}
  {{- $options := dict $flag (default dict $plugin.options) }}
  {{- if not (kindIs "map" (get $options $flag)) }}
    {{- fail "traefik-status-publisher: options must be a map, as in options: {dryRun: true}" }}
  {{- end }}
  {{- range until 8 }}
    {{- range $name, $value := $options }}
      {{- if kindIs "map" $value }}
        {{- $_ := unset $options $name }}
        {{- range $key, $inner := $value }}{{ $_ := set $options (print $name "." $key) $inner }}{{ end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $ours := list }}
  {{- range $name, $value := set $options $flag true }}
    {{- $text := join "," $value }}
    {{- if and (eq $text "false") (regexMatch "(?i)[.](listen|routeCheck)$" $name) }}
      {{- $text = "off" }}{{/* YAML reads off as false. */}}
    {{- end }}
    {{- if and $text (not (hasKey $given (lower $name))) }}
      {{- $ours = append $ours (print $name "=" $text) }}
      {{- $_ := set $given (lower $name) $text }}
    {{- end }}
  {{- end }}
  {{- $_ := set .Values "additionalArguments" (concat $ours $theirs) }}

  {{- /* The plugin writes only if dryRun is absent or false, so anything else is a dry run. */}}
  {{- $dry = not (regexMatch "^(0|f|false)$" (dig (print $flag ".dryrun") "0" $given | trim | lower)) }}
  {{- $off := not $dry }}
  {{- if $dry }}
    {{- /* Where these values turned Traefik's publisher off before, it stays off. */}}
    {{- $running := lookup "apps/v1" .Values.deployment.kind (include "traefik.namespace" .) (include "traefik.fullname" .) }}
    {{- $arguments := dig "spec" "template" "spec" "containers" list $running | toJson | lower }}
    {{- $off = and (contains $flag $arguments) (not (contains ".ingressendpoint.publishedservice=" $arguments)) }}
  {{- end }}
  {{- if $off }}
    {{- $providers := deepCopy .Values.providers }}
    {{- $_ := set $providers.kubernetesIngress.publishedService "enabled" false }}
    {{- $_ := set .Values "providers" $providers }}
  {{- end }}
{{- end }}
{{ if not $plugin }}absent{{ else if $dry }}dry-run{{ else }}live{{ end }}

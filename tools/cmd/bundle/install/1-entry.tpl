{{- /* The chart renders this before Traefik's arguments, so it can add to them. See docs/install-reference.md. */}}
{{- $alias := "statuspublisher" }}
{{- $flag := print "--providers.plugin." $alias }}
{{- $table := fromJsonArray `@TABLE@` }}
{{- $slips := list }}
{{- $mode := "absent" }}
{{- $experimental := .Values.experimental }}
{{- $inline := ($experimental.localPlugins).statuspublisher }}
{{- $catalog := ($experimental.plugins).statuspublisher }}
{{- if and $inline $catalog }}
  {{- fail "traefik-status-publisher: statuspublisher is under both experimental.localPlugins and experimental.plugins; keep one, with its options" }}
{{- end }}
{{- $plugin := or $inline $catalog }}
{{- if $plugin }}
  {{- $home := ternary "localPlugins" "plugins" (not $catalog) }}
  {{- $at := print "experimental." $home "." $alias }}

  {{- /* The plugin's entry, and its twins in another letter case, which the chart would ignore. */}}
  {{- $entries := list }}
  {{- range $top, $sections := .Values }}
    {{- if and (eq (lower $top) "experimental") (kindIs "map" $sections) }}
      {{- range $name, $section := $sections }}
        {{- if and $section (has (lower $name) (list $alias "options" "dryrun")) }}
          {{- $slips = append $slips (printf "%s.%s is in the wrong place; options go under %s.options" $top $name $at) }}
        {{- else if kindIs "map" $section }}
          {{- range $key, $entry := $section }}
            {{- if or (ne (lower $key) $alias) (not $entry) }}
            {{- else if or (ne (lower $name) (lower $home)) (not (kindIs "map" $entry)) }}
              {{- $slips = append $slips (printf "%s.%s.%s is in the wrong place; options go under %s.options" $top $name $key $at) }}
            {{- else }}
              {{- $entries = append $entries $entry }}
              {{- if ne $key $alias }}{{ $_ := unset $section $key }}{{ end }}
            {{- end }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $keys := list "options" "needsChart" "besideAnotherController" "moduleName" "settings" }}
  {{- $keys = concat $keys (ternary (list "type" "mountPath" "source" "hostPath" "volumeName" "subPath") (list "version" "hash") (not $catalog)) }}
  {{- $spelled := dict }}
  {{- range $keys }}{{ $_ := set $spelled (lower .) . }}{{ end }}
  {{- $pending := list }}
  {{- range $entry := $entries }}
    {{- range $key, $value := $entry }}
      {{- $known := get $spelled (lower $key) }}
      {{- if kindIs "invalid" $value }}
      {{- else if or (not $known) (and (eq $known "source") (not (kindIs "map" $value))) }}
        {{- $slips = append $slips (printf "%s.%s is no key of the plugin's entry; an option goes under %s.options, and the keys are %s" $at $key $at (join ", " $keys)) }}
      {{- else if ne $known "options" }}
        {{- if or (ne $key $known) (not (hasKey $plugin $key)) }}{{ $_ := set $plugin $known $value }}{{ end }}
      {{- else if kindIs "map" $value }}
        {{- $pending = append $pending (list $flag $value) }}
      {{- else if $value }}
        {{- $slips = append $slips "options must be a map, as in options: {dryRun: true}" }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range compact (list (and $inline "37.4") $plugin.needsChart) }}
    {{- if semverCompare (print "<" . "-0") $.Chart.Version }}
      {{- fail (print "traefik-status-publisher: these values need Traefik's chart " . " or later, and this is " $.Chart.Version "; give helm a newer --version") }}
    {{- end }}
  {{- end }}

  {{- /* A plugin that does not load turns off all of Traefik's plugins. */}}
  {{- if and (eq (toString $plugin.type) "inlinePlugin") (kindIs "map" $plugin.source) }}
    {{- $text := "" }}
    {{- range $plugin.source }}{{ $text = print $text (trim (toString .)) "\n" }}{{ end }}
    {{- $hash := get .Values.deployment.podAnnotations "traefik-status-publisher/source-sha256" }}
    {{- $module := toString $plugin.moduleName }}
    {{- if or (ne (sha256sum $text) (toString $hash)) (ne (keys $plugin.source | sortAlpha | join " ") ".traefik.yml plugin.go") }}
      {{- $slips = append $slips (print $at ".source is damaged, since it does not match the pod annotation source-sha256; use inline.values.yaml as it was released, with no edit or substitution") }}
    {{- else if not (and (contains (print "import: " $module "\n") $text) (hasSuffix (print "plugins-local/src/" $module) (clean (toString $plugin.mountPath)))) }}
      {{- $slips = append $slips (print $at ".moduleName or .mountPath is changed, so Traefik would not find the plugin; leave both as inline.values.yaml has them") }}
    {{- end }}
  {{- end }}

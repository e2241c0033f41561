
  {{- /* Each flag is checked by the plugin's own table. */}}
  {{- $rows := dict }}
  {{- $targetRows := dict }}
  {{- $names := list }}
  {{- $targetNames := list }}
  {{- range $table }}
    {{- $_ := set $rows (lower .name) . }}
    {{- $names = append $names .name }}
    {{- if .ofTarget }}
      {{- $_ := set $targetRows (lower .name) . }}
      {{- $targetNames = append $targetNames .name }}
    {{- end }}
  {{- end }}
  {{- $entryPoints := list }}
  {{- range $name, $port := .Values.ports }}
    {{- if and $port (ne (upper (toString $port.protocol)) "UDP") }}{{ $entryPoints = append $entryPoints (lower $name) }}{{ end }}
  {{- end }}
  {{- $chosen := dict }}
  {{- range $name, $pair := $given }}{{ $_ := set $chosen (trimPrefix (print $flag ".") $name) (last $pair | trim | lower) }}{{ end }}
  {{- range $name, $pair := $given }}
    {{- $path := trimPrefix (print $flag ".") (first $pair) }}
    {{- $text := trim (last $pair) }}
    {{- $steps := splitList "." (lower $path) }}
    {{- $row := get $rows (ternary "enabled" (first $steps) (eq $name $flag)) }}
    {{- $fix := "" }}
    {{- if eq $name $flag }}
      {{- $text = default "true" $text }}
    {{- else if not $row }}
      {{- $fix = print "there is no such option; use one of " (join ", " $names) }}
    {{- else if $row.hasTargets }}
      {{- $target := rest (initial $steps) | join "." }}
      {{- if and (lt (len $steps) 3) (not $text) }}
      {{- else if not (and $target (hasKey $targetRows (last $steps))) }}
        {{- $fix = printf "under %s.<name>, use one of %s" $row.name (join ", " $targetNames) }}
      {{- else if and (eq $row.name "entryPoints") (not (has $target $entryPoints)) (not (contains (print "-entrypoints." $target ".") $lowered)) }}
        {{- $fix = print "Traefik has no such TCP entry point; use one of " (join ", " $entryPoints) }}
      {{- end }}
      {{- $row = get $targetRows (last $steps) }}
    {{- else if rest $steps }}
      {{- $fix = print $row.name " takes a value, and has nothing under it" }}
    {{- end }}
    {{- if or $fix (not $row) }}
    {{- else if $row.words }}
      {{- $words := splitList ", " (lower $row.words) }}
      {{- if and $text (not (has (regexReplaceAll "^false$" (lower $text) "off") $words)) }}
        {{- $fix = printf "%q is not one of %s" $text $row.words }}
      {{- end }}
    {{- else }}
      {{- $items := ternary (list $text) (regexSplit `\s*,\s*` $text -1 | compact) (not $row.most) }}
      {{- range $items }}
        {{- if not (regexMatch (print "^(?:" $row.form ")$") .) }}{{ $fix = printf "at %q, %s" . $row.fix }}{{ end }}
      {{- end }}
      {{- if and $row.most (gt (len $items) (int $row.most)) }}{{ $fix = print "give at most " (int $row.most) }}{{ end }}
      {{- $family := get $chosen "ipfamily" }}
      {{- $otherFamily := get (dict "ipv4" `^([^,]*:[^,.]*,)+$` "ipv6" `^([\d.]+,)+$`) $family }}
      {{- if and (eq $row.name "addresses") $otherFamily (regexMatch $otherFamily (print (join "," $items) ",")) }}
        {{- $fix = print "it has no " (replace "ip" "IP" $family) " address; add one, or remove ipFamily" }}
      {{- end }}
    {{- end }}
    {{- with $fix }}{{ $slips = append $slips (printf "option %s is wrong: %s" $path .) }}{{ end }}
  {{- end }}
  {{- $nginx := or (.Values.providers.kubernetesIngressNGINX).enabled (.Values.providers.kubernetesIngressNginx).enabled (contains "providers.kubernetesingressnginx" $lowered) }}
  {{- if and (regexMatch "^(1|t|true)$" (get $chosen "ingressnginx")) (not $nginx) }}
    {{- $slips = append $slips "option ingressNGINX has no provider to publish for; turn on Traefik's ingress-nginx provider, or remove the option" }}
  {{- end }}
  {{- $provider := .Values.providers.kubernetesIngressNGINX }}
  {{- if and $plugin.besideAnotherController (or (($provider).publishService).enabled ($provider).publishStatusAddress (contains "kubernetesingressnginx.publish" $lowered)) }}
    {{- $slips = append $slips "Traefik itself would move every Ingress of class nginx at once, unchecked; remove publishService and publishStatusAddress from its kubernetesIngressNGINX provider" }}
  {{- end }}

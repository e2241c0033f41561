
  {{- /* The chart sets GOMEMLIMIT to a share of the limit. Below some size, Go collects garbage all the time. */}}
  {{- $limits := default dict (.Values.resources).limits }}
  {{- if not (kindIs "map" $limits) }}
    {{- $slips = append $slips "resources.limits must be a map, as in limits: {memory: 256Mi}" }}
  {{- else if $limits.memory }}
    {{- $quantity := trim (toString $limits.memory) }}
    {{- $suffix := regexFind "[a-zA-Z]*$" $quantity }}
    {{- $units := dict "" 1 "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "T" 1e12 "Ti" 1099511627776 }}
    {{- $scale := divf 0.9 (minf 0.9 (default 0.9 $.Values.deployment.goMemLimitPercentage)) }}
    {{- $least := mulf @LEAST@ $scale | ceil }}
    {{- if and (hasKey $units $suffix) (lt (mulf (float64 (trimSuffix $suffix $quantity)) (get $units $suffix)) (mulf $least 1048576)) }}
      {{- $slips = append $slips (printf "resources.limits.memory is %s, too little for Traefik with the plugin; set it to %vMi or more, or with few Ingresses and little traffic to no less than %vMi" $quantity (mulf 128 $scale | ceil) $least) }}
    {{- end }}
  {{- end }}

package static

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// The top-level name must be in capitals, or Traefik passes the variable over.
const envOption rx.Pattern = `^TRAEFIK_(PROVIDERS|ENTRYPOINTS|API|PING|METRICS|LOG)`

// parseEnv returns the TRAEFIK_* variables under their dotted, lower-case names.
func parseEnv(environ []string) map[string]string {
	labels := map[string]string{}
	for _, variable := range environ {
		if rx.Has(envOption, variable) {
			name, value, _ := strings.Cut(strings.TrimPrefix(variable, "TRAEFIK_"), "=")
			labels[strings.ReplaceAll(strings.ToLower(name), "_", ".")] = value
		}
	}
	return labels
}

func lookupEnv(environ []string, name string) string {
	for _, variable := range environ {
		if strings.HasPrefix(variable, name+"=") {
			return variable[len(name)+1:]
		}
	}
	return ""
}

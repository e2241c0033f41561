package static

import (
	"strings"
	"testing"
)

func TestWhereTheAPIIs(t *testing.T) {
	for line, want := range map[string]string{
		"--ping":                  "off",
		"--api=false":             "off",
		"--api":                   " on ",
		"--api.basePath=/traefik": "/traefik on ",
		"--api.dashboard=true --entryPoints.traefik.address=:8080/tcp": " on ",
		"--api --entrypoints.traefik.address=[::1]:8080/tcp":           " on ::1",
	} {
		config, err := loadFlags(line)
		got := "off"
		if config.API != nil {
			got = config.API.BasePath + " on " + config.EntryPoints[0].Host
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", line, got, err, want)
		}
	}
}

func TestAnotherPodsFlagsTellOnlyIfTheyAreItsWholeConfiguration(t *testing.T) {
	const publisher = "--providers.kubernetesingress.ingressendpoint.ip=192.0.2.1"
	for line, want := range map[string]string{
		publisher:                          "publishes",
		"--providers.kubernetesingress":    "does not",
		publisher + " --configFile=a.yaml": "unknown",
		publisher + " --configfile a.yaml": "unknown",
		"proxy sidecar":                    "unknown",
		"":                                 "unknown",
	} {
		got := "unknown"
		if provider := FromFlags(strings.Fields(line)).Ingress; provider != nil && provider.Publisher != "" {
			got = "publishes"
		} else if provider != nil {
			got = "does not"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", line, got, want)
		}
	}
}

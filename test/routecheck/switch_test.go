package routecheck_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// optionsOf returns the plugin's options in an example, but for listen, whose port the harness chooses.
func optionsOf(t *testing.T, example string) []string {
	t.Helper()
	var values struct {
		Experimental struct {
			LocalPlugins map[string]struct{ Options map[string]any }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, example)), &values))
	var options []string
	for name, value := range values.Experimental.LocalPlugins["statuspublisher"].Options {
		if name != "listen" {
			options = append(options, fmt.Sprint(name, "=", value))
		}
	}
	return options
}

func TestTheMoveFromIngressNginxListsWhatWouldBreakBeforeAnyDNSMoves(t *testing.T) {
	f := install(t)
	f.shop.Delete()
	sound := f.fromNginx("sound")
	refused := []*h.Ingress{
		f.fromNginx("client-auth", h.Annotation(nginx+"auth-tls-secret", "apps/absent")),
		f.fromNginx("pattern", h.Paths("/api/(.*)", h.Backend)),
		f.fromNginx("snippet", snippet),
	}

	check := f.runBesideNginx(optionsOf(t, "ingress-nginx/check.values.yaml")...)
	for _, ingress := range refused {
		check.Faults(ingress, "waiting")
		require.Error(t, reaches(check, "http://"+ingress.Host()))
	}
	require.Contains(t, check.Reports(sound, "pending").Reason, "would replace "+h.NginxAddress+" with "+publicIP)
	page, err := check.Page("/?state=misconfigured")
	require.NoError(t, err)
	require.Equal(t, []string{`id="apps:client-auth`, `id="apps:pattern`, `id="apps:snippet`}, regexp.MustCompile(`id="apps:[a-z-]+`).FindAllString(string(page), -1))

	t.Log("one that is mended leaves the list, and still nothing is written")
	refused[0].Edit(func(i *networkingv1.Ingress) { i.Annotations = nil })
	require.False(t, check.Reports(refused[0], "pending").Misconfigured)
	f.Holds(func() error { return f.PluginRequests().Writes().Count(0) })
	check.Stop()
	check.Pod.Delete()

	t.Log("the switch moves just those that are not on it")
	f.runBesideNginx(optionsOf(t, "ingress-nginx/switch.values.yaml")...)
	sound.Gets(publicIP)
	refused[0].Gets(publicIP)
	refused[1].Keeps(h.NginxAddress)
	f.Must(refused[2].Has(h.NginxAddress))
}

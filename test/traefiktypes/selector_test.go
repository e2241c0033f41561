package traefiktypes

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Traefik's Ingress provider does not start if labels.Parse refuses its selector.
func TestASelectorIsAFaultExactlyIfTraefikRefusesIt(t *testing.T) {
	pieces := []string{
		"edge", "edge", "a.b/C_d", "A.b/c", "x-", "7", "-1", "in", "notin", strings.Repeat("k", 63), "/", "é",
		"=", "=", "==", "!=", "!", "<", ">", " in (", " notin(", "(", ")", ")", ",", ",", " ", "\t",
	}
	r, counts := rand.New(rand.NewPCG(1, 1)), map[bool]int{}
	grammar := regexp.MustCompile(served.SelectorGrammar)
	for n := range 100_000 {
		var text string
		for range 1 + r.IntN(7) {
			text += pieces[r.IntN(len(pieces))]
		}
		_, err := labels.Parse(text)
		// SelectorFault compiles the grammar at each call, so most are put to the grammar directly.
		if n%50 == 0 || strings.TrimSpace(text) == "" {
			rules := &served.Rules{Traefik: static.Config{Ingress: &static.IngressProvider{LabelSelector: text}}}
			require.Equal(t, err != nil, rules.SelectorFault() != "", "%q: %v", text, err)
		} else {
			require.Equal(t, err == nil, grammar.MatchString(text+","), "%q: %v", text, err)
		}
		counts[err == nil]++
	}
	require.Greater(t, min(counts[true], counts[false]), 3000)
}

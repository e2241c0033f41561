package wire_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// The words are few, so that selectors and labels meet, and some are also operators.
var (
	labelKeys   = []string{"a", "in", "notin", "example.org/a-b_c"}
	labelValues = []string{"", "a", "A", "in", "1", "01", "2", "10", "a.b-c", "9223372036854775808"}
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func generateSelector(r *rand.Rand) string {
	var tokens []string
	for range 1 + r.IntN(3) {
		key := pick(r, labelKeys...)
		switch r.IntN(4) {
		case 0:
			tokens = append(tokens, pick(r, "", "!"), key)
		case 1:
			tokens = append(tokens, key, pick(r, " in", " notin"), "(", pick(r, labelValues...))
			for range r.IntN(3) {
				tokens = append(tokens, ",", pick(r, labelValues...))
			}
			tokens = append(tokens, ")")
		default:
			tokens = append(tokens, key, pick(r, "=", "==", "!=", "<", ">"), pick(r, labelValues...))
		}
		tokens = append(tokens, ",")
	}
	var text strings.Builder
	for _, token := range tokens[:len(tokens)-1] {
		text.WriteString(pick(r, "", "", " ", "\t ") + token)
	}
	return text.String() + pick(r, "", " ")
}

func TestSelectorsMatchAsTheOfficialParserHasThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	verdicts := map[bool]int{}
	for range 20000 {
		text := generateSelector(r)
		official, err := labels.Parse(text)
		if err != nil {
			continue // Traefik does not start with it
		}
		set := labels.Set{}
		for range r.IntN(5) {
			set[pick(r, labelKeys...)] = pick(r, labelValues...)
		}
		ingress, err := kube.DecodeIngress(encode(t, networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{Name: "shop", ResourceVersion: "1", Labels: set}}))
		require.NoError(t, err)
		rules := &served.Rules{Traefik: static.Config{Ingress: &static.IngressProvider{LabelSelector: text}}}
		require.Equal(t, official.Matches(set), rules.Selects(ingress), "selector %q on labels %v", text, set)
		verdicts[official.Matches(set)]++
	}
	require.Greater(t, min(verdicts[true], verdicts[false]), 1000, "too few selectors of one verdict")
}

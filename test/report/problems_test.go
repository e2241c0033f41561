package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func installed(t *testing.T) *scene {
	t.Helper()
	c := h.Lease(t)
	s := &scene{Cluster: c, release: c.Install(h.Chart{})}
	s.service = s.release.Service("traefik", h.LoadBalancer(publicIP))
	return s
}

// hasProblems waits until the problems are these, in their order, each given by a part of it.
func (s *scene) hasProblems(fragments ...string) {
	s.Clock.AdvanceUntil(time.Second, func() error {
		problems := s.traefik.Problems()
		for i, fragment := range fragments {
			if len(problems) != len(fragments) || !strings.Contains(problems[i], fragment) {
				return fmt.Errorf("the problems are %q, want %q", problems, fragments)
			}
		}
		return nil
	})
}

func TestAListOfProblemsThatIsCutSaysSoAndTheMetricCountsAll(t *testing.T) {
	s := installed(t)
	for i := range 53 {
		s.Ingress(fmt.Sprint("typo-", i), h.Class(fmt.Sprint("class-", i)))
	}
	s.traefik = s.release.Run(h.Traefik{Listen: true})
	s.shows(t, samples{"problems": 53})
	problems := s.traefik.Problems()
	require.Len(t, problems, 51)
	require.Contains(t, problems[50], "3 more causes are not listed")
}

func TestAnOptionThatMatchesNothingIsAProblemThatNamesTheNearestClass(t *testing.T) {
	s := installed(t)
	s.Ingress("shop")
	s.traefik = s.release.Run(h.Traefik{Listen: true, Options: []string{"ingressClass=treafik", "classes.traefk.addresses=192.0.2.1", "labelSelector=tier=pubic"}})
	s.hasProblems("option classes.traefk names no class that Traefik serves, so it matches no Ingress; the nearest is traefik", "option ingressClass=treafik", "labelSelector matches no Ingress")
	s.traefik.Logs(h.Warn, "ingressClass=treafik", "the nearest is traefik")
}

func TestAViewOfOnlyPartOfTheClusterIsAProblem(t *testing.T) {
	c := h.Lease(t)
	s := &scene{Cluster: c, release: c.Install(h.Chart{Namespaced: []string{h.Apps}})}
	s.release.Service("traefik", h.LoadBalancer(publicIP))
	s.traefik = s.release.Run(h.Traefik{Listen: true, Flags: []string{"--providers.kubernetesingress.namespaces=apps,closed"}, Options: []string{"routeCheck=off"}})
	s.hasProblems("cannot list ingresses in namespace closed", "a view of only part of the cluster, until the Ingresses have been read in closed")
}

func TestAClassThatNoControllerHasIsToldAlikeByNameAndByAnnotation(t *testing.T) {
	s := installed(t)
	s.release.Grant("events")
	named, annotated := s.Ingress("named", h.Class("nginx")), s.Ingress("annotated", h.ClassAnnotation("nginx"))
	taken := s.Ingress("taken", h.ClassAnnotation("nginx"))
	taken.SetStatus("nginx-ingress-controller", h.NginxAddress)
	s.traefik = s.release.Run(h.Traefik{Listen: true, FakeClock: true, Options: []string{"events=true"}})
	s.traefik.Faults(named, "skipped", `"nginx"`)
	s.traefik.Faults(annotated, "skipped", `"nginx"`)
	require.False(t, s.traefik.Reports(taken, "skipped").Misconfigured)
	s.Clock.AdvanceUntil(time.Second, func() error {
		return s.PluginRequests().Where(func(r h.Request) bool { return r.Resource == "events" && r.Code == 201 }).Count(2)
	})
}

func TestADryRunBesideTraefiksOwnPublisherSumsUpAndAdvisesNothing(t *testing.T) {
	for name, row := range map[string]struct {
		service          h.ServiceOption
		summary, ingress string
	}{
		"the same":    {h.LoadBalancer(publicIP), "0 of 3 would change", "the load balancer"},
		"other ports": {h.ExternalIPs(publicIP), "3 of 3 would change, 3 only in their ports", "would change only the ports of " + publicIP},
	} {
		t.Run(name, func(t *testing.T) {
			c := h.Lease(t)
			release := c.Install(h.Chart{})
			release.Service("traefik", row.service)
			all := c.Ingresses("shop", 3)
			for _, ingress := range all {
				ingress.SetStatus("traefik", publicIP)
			}
			traefik := release.Run(h.Traefik{Listen: true, Options: []string{"dryRun=true"}, Flags: []string{"--providers.kubernetesingress.ingressendpoint.ip=" + publicIP}})
			traefik.Logs(h.Info, "Dry run: "+row.summary)
			text, err := traefik.Page("/status.json")
			require.NoError(t, err)
			var status struct{ Summary string }
			require.NoError(t, json.Unmarshal(text, &status))
			require.Equal(t, row.summary, status.Summary)
			outcome, err := traefik.Outcome(all[0])
			require.NoError(t, err)
			require.Contains(t, outcome.Reason, row.ingress)
			require.Empty(t, traefik.Problems())
			require.Empty(t, traefik.Lines(h.AnyLevel, "remove"))
		})
	}
}

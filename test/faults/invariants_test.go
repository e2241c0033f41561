package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// routing returns nil if every replica runs and, once it has begun to, routes a request.
func (s *scene) routing() error {
	for _, m := range s.members {
		if m.killed || time.Since(m.routed) < 250*time.Millisecond {
			continue
		}
		if err := m.traefik.Alive(); err != nil {
			return err
		}
		if err := m.traefik.Routing("web", s.ingresses[shop].Host()); err == nil {
			m.routed = time.Now()
		} else if !m.routed.IsZero() {
			return fmt.Errorf("traefik stopped routing: %w", err)
		}
	}
	return nil
}

// eachIngress reads all Ingresses at one moment, and returns the first error that check finds.
func (s *scene) eachIngress(check func(*tracked, *networkingv1.Ingress) error) error {
	list, err := s.Client.NetworkingV1().Ingresses("").List(s.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(list.Items) != len(s.ingresses) {
		return fmt.Errorf("there are %d Ingresses, want %q", len(list.Items), s.names())
	}
	for _, object := range list.Items {
		if err := check(s.ingresses[object.Name], &object); err != nil {
			return fmt.Errorf("the Ingress %s: %w", object.Name, err)
		}
	}
	return nil
}

// published returns nil if exactly the served Ingresses have the present address, leaving some aside.
func (s *scene) published(aside ...string) error {
	return s.eachIngress(func(ingress *tracked, object *networkingv1.Ingress) error {
		var want []string
		if ingress.served() {
			want = []string{s.address()}
		}
		if got := h.Addresses(object); !slices.Equal(got, want) && !slices.Contains(aside, object.Name) {
			return fmt.Errorf("it has addresses %q, want %q", got, want)
		}
		return nil
	})
}

// allRight returns nil if every status is right, and every replica knows that and has no problem.
func (s *scene) allRight() error {
	err := s.published()
	for _, m := range s.members {
		if err == nil {
			err = s.inStep(m)
		}
	}
	return err
}

func (s *scene) inStep(m *member) error {
	page, err := m.traefik.Page("/status.json")
	if err != nil {
		return err
	}
	var status struct {
		Problems  []string
		Watches   []struct{ Up bool }
		Ingresses []h.Outcome
	}
	if err := json.Unmarshal(page, &status); err != nil {
		return err
	}
	got, want := map[string]string{}, map[string]string{}
	for _, outcome := range status.Ingresses {
		got[outcome.Name] = outcome.State
		if outcome.State == "published" {
			got[outcome.Name] = fmt.Sprint(outcome.Addresses)
		}
	}
	for name, ingress := range s.ingresses {
		want[name] = "skipped"
		if ingress.served() {
			want[name] = fmt.Sprint([]string{s.address()})
		}
	}
	if !maps.Equal(got, want) || len(status.Problems) > 0 || slices.Contains(status.Watches, struct{ Up bool }{false}) {
		return fmt.Errorf("pod %s should report %v and no trouble, but reports %s", m.traefik.Pod.Name, want, page)
	}
	return nil
}

// nothingLost returns nil if every Ingress is as its users left it.
func (s *scene) nothingLost() error {
	theirs := func(i *networkingv1.Ingress) networkingv1.Ingress {
		return networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{Labels: i.Labels, Annotations: i.Annotations, Finalizers: i.Finalizers}, Spec: i.Spec}
	}
	return s.eachIngress(func(ingress *tracked, object *networkingv1.Ingress) error {
		if diff := cmp.Diff(theirs(ingress.want), theirs(object)); diff != "" {
			return errors.New("an edit was lost (-want +got):\n" + diff)
		}
		return nil
	})
}

// wroteOnlyItsAddresses looks at the writes themselves, so that no withdrawal is too short to see.
func (s *scene) wroteOnlyItsAddresses(m *member) error {
	for _, write := range fp.Verbs(fp.Update).Filter(m.requests()) {
		var object networkingv1.Ingress
		if err := json.Unmarshal(write.Body, &object); err != nil {
			return err
		}
		got := h.Addresses(&object)
		if len(got) != 1 || !slices.Contains(s.addresses, got[0]) || object.ResourceVersion == "" || write.Name == foreign {
			return fmt.Errorf("the plugin wrote %q to version %q of %s", got, object.ResourceVersion, write.Name)
		}
	}
	return nil
}

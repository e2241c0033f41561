package faults

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// duringWrite makes a change while a write to victim is on its way, which must then get that code.
func duringWrite(name string, code int, change func(*scene)) fault {
	return fault{name: name, alone: true, begin: func(s *scene) func() {
		release := s.holdWrites(victimWrites)
		change(s)
		return func() {
			release()
			s.sends(fmt.Sprint("a write that got ", code), func(r fp.Request) bool { return r.Faulted && r.Code == code })
		}
	}}
}

func TestIngressChangesDuringAWrite(t *testing.T) {
	remake := func(options ...h.IngressOption) func(*scene) {
		return func(s *scene) {
			s.remove(victim)
			s.create(victim, options...)
		}
	}
	s := newScene(t, h.Chart{}, 1)
	s.survive(
		duringWrite("edited", http.StatusConflict, func(s *scene) {
			s.edit(victim, func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = "moved.test" })
		}),
		duringWrite("deleted and made again", http.StatusConflict, remake()),
		duringWrite("deleted", http.StatusNotFound, func(s *scene) { s.remove(victim) }),
	)
	s.create(victim)
	s.await(h.Patience, s.allRight)
	s.survive(duringWrite("made again for another controller", http.StatusConflict, remake(h.Class("nginx"))))
}

// refuse has an admission policy refuse every write to victim's status.
func refuse(reason metav1.StatusReason) func(*scene) func() {
	return func(s *scene) func() {
		end := s.ingresses[victim].Freeze(reason)
		return func() {
			s.traefik.Reports(s.ingresses[victim].Ingress, "failed")
			end()
		}
	}
}

// fillAnnotations leaves no byte to spare, with a character that JSON makes six of.
func fillAnnotations(i *networkingv1.Ingress) {
	const key = "example.org/filler"
	room := validation.TotalAnnotationSizeLimitB - len(key)
	for name, value := range i.Annotations {
		room -= len(name) + len(value)
	}
	i.Annotations[key] = strings.Repeat("<", room)
}

func TestOneIngressIsTrouble(t *testing.T) {
	frozen := []string{"it is frozen"}
	newScene(t, h.Chart{}, 1).survive(
		fault{name: "a policy finds it invalid", begin: refuse(metav1.StatusReasonInvalid), alone: true, pauses: 3, says: frozen},
		fault{name: "a policy forbids it", begin: refuse(metav1.StatusReasonForbidden), alone: true, pauses: 2, says: frozen},
		fault{name: "its annotations are at the size limit", alone: true, begin: func(s *scene) func() {
			s.edit(victim, fillAnnotations)
			return func() {}
		}},
	)
}

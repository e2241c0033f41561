package faults

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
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
		api, meta := s.Client.AdmissionregistrationV1(), metav1.ObjectMeta{Name: strings.ToLower(string(reason))}
		rule := admissionv1.NamedRuleWithOperations{}
		rule.Operations = []admissionv1.OperationType{admissionv1.Update}
		rule.Rule = admissionv1.Rule{APIGroups: []string{"networking.k8s.io"}, APIVersions: []string{"v1"}, Resources: []string{"ingresses/status"}}
		_, err := api.ValidatingAdmissionPolicies().Create(s.Context(), &admissionv1.ValidatingAdmissionPolicy{
			ObjectMeta: meta,
			Spec: admissionv1.ValidatingAdmissionPolicySpec{
				MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{rule}},
				Validations:      []admissionv1.Validation{{Expression: fmt.Sprintf("object.metadata.name != %q", victim), Message: "it is frozen", Reason: &reason}},
			},
		}, metav1.CreateOptions{})
		s.Must(err)
		_, err = api.ValidatingAdmissionPolicyBindings().Create(s.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{
			ObjectMeta: meta,
			Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: meta.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
		}, metav1.CreateOptions{})
		s.Must(err)
		s.awaitPolicy(true)
		return func() {
			s.traefik.Reports(s.ingresses[victim].Ingress, "failed")
			s.Must(api.ValidatingAdmissionPolicyBindings().Delete(s.Context(), meta.Name, metav1.DeleteOptions{}))
			s.awaitPolicy(false)
		}
	}
}

// awaitPolicy asks the API server, which takes a moment to act on a change of policy.
func (s *scene) awaitPolicy(want bool) {
	s.t.Helper()
	s.await(h.Patience, func() error {
		object := s.ingresses[victim].Get()
		_, err := s.Client.NetworkingV1().Ingresses(object.Namespace).UpdateStatus(s.Context(), object, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		if refused := strings.Contains(fmt.Sprint(err), "it is frozen"); refused != want {
			return fmt.Errorf("the policy refuses: %t, want %t", refused, want)
		}
		return nil
	})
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

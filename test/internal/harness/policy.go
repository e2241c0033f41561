package harness

import (
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Freeze has an admission policy refuse every write to its status, until end is called.
func (i *Ingress) Freeze(reason metav1.StatusReason) (end func()) {
	c := i.cluster
	c.owner.Helper()
	api, meta := c.Client.AdmissionregistrationV1(), metav1.ObjectMeta{Name: strings.ToLower(string(reason))}
	rule := admissionv1.NamedRuleWithOperations{}
	rule.Operations = []admissionv1.OperationType{admissionv1.Update}
	rule.Rule = admissionv1.Rule{APIGroups: []string{"networking.k8s.io"}, APIVersions: []string{"v1"}, Resources: []string{"ingresses/status"}}
	_, err := api.ValidatingAdmissionPolicies().Create(c.Context(), &admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: meta,
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{rule}},
			Validations:      []admissionv1.Validation{{Expression: fmt.Sprintf("object.metadata.name != %q", i.Name), Message: "it is frozen", Reason: &reason}},
		},
	}, metav1.CreateOptions{})
	c.Must(err)
	_, err = api.ValidatingAdmissionPolicyBindings().Create(c.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: meta,
		Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: meta.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
	}, metav1.CreateOptions{})
	c.Must(err)
	i.awaitFrozen(true)
	return func() {
		c.Must(api.ValidatingAdmissionPolicyBindings().Delete(c.Context(), meta.Name, metav1.DeleteOptions{}))
		i.awaitFrozen(false)
	}
}

// awaitFrozen asks the API server, which takes a moment to act on a change of policy.
func (i *Ingress) awaitFrozen(want bool) {
	i.cluster.owner.Helper()
	i.cluster.Eventually(func() error {
		_, err := i.api().UpdateStatus(i.cluster.Context(), i.Get(), metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		if refused := strings.Contains(fmt.Sprint(err), "it is frozen"); refused != want {
			return fmt.Errorf("the policy refuses: %t, want %t", refused, want)
		}
		return nil
	})
}

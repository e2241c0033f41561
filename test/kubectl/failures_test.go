package kubectl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func (f *fixture) clientAs(user string) kubernetes.Interface {
	config := rest.CopyConfig(f.Config)
	config.Impersonate.UserName = user
	return kubernetes.NewForConfigOrDie(config)
}

func TestEachFailureNamesItsCauseAndItsFix(t *testing.T) {
	f := install(t)
	f.says(2, "-A", "no pod in the cluster", "install Traefik first")
	f.podWith(stock)
	signIn := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") }))
	defer signIn.Close()
	for args, fragments := range map[string][]string{
		fmt.Sprint("--server=https://127.0.0.1:", f.FreePort()): {"cannot reach the API server at https://127.0.0.1", "--context"},
		"--insecure-skip-tls-verify --server=" + signIn.URL:     {"is not a Kubernetes API server", "proxy"},
		"--context=absent":                      {"context: absent", "correct --kubeconfig or --context"},
		"--set sorce=nodes":                     {"there is no such option; the nearest is source"},
		"--set source=node":                     {"the nearest is nodes"},
		"--set source":                          {"write it as name=value"},
		"-f " + f.file("a: [b\n"):               {"values.yaml is not YAML", "line 1"},
		"-f " + f.file("source: nodes"):         {"has no option of the plugin; options go under experimental.localPlugins.statuspublisher.options"},
		"-f /absent.yaml":                       {"cannot read the values file", "correct -f"},
		"-o yaml":                               {"use -o wide or -o json"},
		"--everything":                          {"unknown flag", "--help"},
		"-A shop":                               {"give its namespace with -n"},
		"-l a=(":                                {"-l is no label selector"},
		"https://shoq.apps.test":                {"no Ingress in view has the name or the host"},
		"--check --manifests /absent":           {"cannot read the manifests", "correct --manifests"},
		"--check --manifests -":                 {"has no Kubernetes object", "the command before the pipe"},
		"-n apps shoq":                          {"no Ingress shoq in namespace apps; the nearest is shop"},
		"--traefik traefik":                     {"NAMESPACE/NAME"},
		"--traefik ingress/other":               {"give --traefik one of ingress/traefik"},
		"--as=nobody -A":                        {"you may not list ingresses across the cluster", "-n"},
		"--as=nobody -n apps":                   {"you may not list ingresses in namespace apps"},
		"-f " + f.file(misplaced("option: {}")): {"has the key option in the plugin's entry"},
	} {
		require.Empty(t, f.says(2, args, fragments...).Out)
	}

	second := f.Install(h.Chart{Name: "internal", Namespace: "other"})
	second.Pod(h.Placement{Args: second.Args(stock)})
	f.says(2, "-A", "there are 2 Traefik installs; pick one with --traefik: ingress/traefik, other/internal")
	f.says(1, "-A --traefik ingress/traefik", publicIP)
}

func misplaced(entry string) string {
	return "experimental: {localPlugins: {statuspublisher: {" + entry + "}}}"
}

func TestSomeoneWithFewRightsGetsWhatCanBeKnownAndIsToldWhatIsMissing(t *testing.T) {
	f := install(t)
	f.podWith(stock)
	f.shop.SetStatus("traefik", publicIP)
	f.Ingress("broken", h.BackendNamed("gone"))
	f.grant("developer", h.Apps, "ingresses", "services")
	t.Log("\n" + f.says(2, "--as=developer -n apps",
		"broken <none> (unknown) its backend, Service apps/gone, does not exist", "shop 192.0.2.53 (unknown)",
		"you may not list pods across the cluster", "a view of only part of the cluster", "2 unknown").Out)

	f.service.Edit(h.NodePort)
	f.grant("operator", "", "ingresses", "ingressclasses", "services", "endpointslices", "pods")
	f.says(2, "--as=operator -n apps shop", "Would get: (unknown)", "you may not list nodes across the cluster", "Traefik's roles cannot be read")
}

func TestItOnlyGetsAndListsAndAsksForNoSecret(t *testing.T) {
	f := install(t)
	f.service.Edit(h.NodePort)
	f.Run(h.Traefik{Files: map[string]string{"dynamic.yaml": "{}"}}).Declare()
	f.shop.Gets("10.0.0.250")
	// The audit log leaves out only the administrator.
	f.grant("auditor", "", "*")
	f.ForgetRequests()
	f.says(0, "-A --traefik ingress/traefik-1-twin --kubeconfig "+f.KubeconfigOf("auditor"), "10.0.0.250")

	var resources []string
	f.Eventually(func() error {
		resources = nil
		for _, request := range f.Requests() {
			if strings.HasPrefix(request.UserAgent, "kubectl-traefik_status/") {
				require.Contains(t, []string{"get", "list"}, request.Verb)
				resources = append(resources, request.Resource)
			}
		}
		if !slices.Contains(resources, "nodes") || resources[len(resources)-1] != "rolebindings" {
			return fmt.Errorf("the audit log has only %q", resources)
		}
		return nil
	})
	require.NotContains(t, resources, "secrets")
}

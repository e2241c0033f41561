package health_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/runtime"
	luajson "layeh.com/gopher-json"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// argoCD runs the example's script as Argo CD does: on the global obj, and without the string library. Its clock is that much later.
func argoCD(t *testing.T, ingress *h.Ingress, later time.Duration) (status, message string) {
	t.Helper()
	var patch struct{ Data map[string]string }
	require.NoError(t, yaml.UnmarshalStrict([]byte(h.Example(t, "health/argocd-cm.patch.yaml")), &patch))
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	lua.OpenOs(state)
	require.NoError(t, state.DoString(fmt.Sprintf("os = {date = os.date, time = function() return %d end}", time.Now().Add(later).Unix())))
	text, err := json.Marshal(ingress.Get())
	require.NoError(t, err)
	object, err := luajson.Decode(state, text)
	require.NoError(t, err)
	state.SetGlobal("obj", object)
	require.NoError(t, state.DoString(patch.Data["resource.customizations.health.networking.k8s.io_Ingress"]))
	return state.GetField(state.Get(-1), "status").String(), state.GetField(state.Get(-1), "message").String()
}

// flux runs the example's expressions as Flux does: parsed but not checked, and failed before current.
// It answers in Argo CD's words.
func flux(t *testing.T, example string, ingress *h.Ingress) string {
	t.Helper()
	var kustomization struct {
		Spec struct {
			HealthCheckExprs []struct{ Failed, Current string }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, example)), &kustomization))
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(ingress.Get())
	require.NoError(t, err)
	env, err := cel.NewEnv()
	require.NoError(t, err)
	holds := func(expression string) bool {
		parsed, issues := env.Parse(expression)
		require.NoError(t, issues.Err())
		program, err := env.Program(parsed)
		require.NoError(t, err)
		value, _, err := program.Eval(object)
		require.NoError(t, err)
		require.IsType(t, true, value.Value())
		return value.Value() == true
	}
	switch check := kustomization.Spec.HealthCheckExprs[0]; {
	case holds(check.Failed):
		return "Degraded"
	case holds(check.Current):
		return "Healthy"
	}
	return "Progressing"
}

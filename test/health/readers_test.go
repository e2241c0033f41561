package health_test

import (
	"encoding/json"
	"strings"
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
	lua.OpenPackage(state)
	lua.OpenBase(state)
	preloadOS(state, time.Now().Add(later))
	text, err := json.Marshal(ingress.Get())
	require.NoError(t, err)
	object, err := luajson.Decode(state, text)
	require.NoError(t, err)
	state.SetGlobal("obj", object)
	require.NoError(t, state.DoString(patch.Data["resource.customizations.health.networking.k8s.io_Ingress"]))
	return state.GetField(state.Get(-1), "status").String(), state.GetField(state.Get(-1), "message").String()
}

// preloadOS gives Lua the library as Argo CD does: only through require, and with no UTC for a given time.
// Its time zone is five hours behind UTC.
func preloadOS(state *lua.LState, now time.Time) {
	zone := time.FixedZone("", -5*60*60)
	layout := strings.NewReplacer("!", "", "%Y", "2006", "%m", "01", "%d", "02", "%H", "15", "%M", "04", "%S", "05")
	functions := map[string]lua.LGFunction{
		"time": func(l *lua.LState) int {
			at := now
			if l.GetTop() > 0 {
				field := func(name string) int { return int(lua.LVAsNumber(l.CheckTable(1).RawGetString(name))) }
				at = time.Date(field("year"), time.Month(field("month")), field("day"), field("hour"), field("min"), field("sec"), 0, zone)
			}
			l.Push(lua.LNumber(at.Unix()))
			return 1
		},
		"date": func(l *lua.LState) int {
			if l.CheckString(1) != "!*t" {
				l.Push(lua.LString(time.Unix(l.CheckInt64(2), 0).In(zone).Format(layout.Replace(l.CheckString(1)))))
				return 1
			}
			utc, fields := now.UTC(), l.NewTable()
			for name, value := range map[string]int{"year": utc.Year(), "month": int(utc.Month()), "day": utc.Day(), "hour": utc.Hour(), "min": utc.Minute(), "sec": utc.Second()} {
				fields.RawSetString(name, lua.LNumber(value))
			}
			l.Push(fields)
			return 1
		},
	}
	state.PreloadModule(lua.OsLibName, func(l *lua.LState) int {
		l.Push(l.SetFuncs(l.NewTable(), functions))
		return 1
	})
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

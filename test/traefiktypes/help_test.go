package traefiktypes

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var helpLine = regexp.MustCompile(`(?m)^ {4}--(\S+) *(?:\(Default: "(.*)"\))?$`)

// helpDefaults returns the flags that a release's help lists, with their defaults.
func helpDefaults(t *testing.T, release string) map[string]string {
	t.Helper()
	paths, err := harness.Programs(release)
	require.NoError(t, err)
	traefik := exec.Command(paths[0], "--help")
	traefik.Env = []string{}
	help, err := traefik.Output()
	require.NoError(t, err)
	defaults := map[string]string{}
	for _, match := range helpLine.FindAllStringSubmatch(string(help), -1) {
		defaults[match[1]] = match[2]
	}
	require.Greater(t, len(defaults), 200, "the help text has changed its form")
	return defaults
}

// The Go types are those of 3.6.12, which lacks some of the options that we read.
func TestOptionsOfTheNewestRelease(t *testing.T) {
	const ingress, nginx = "providers.kubernetesingress.", "providers.kubernetesingressnginx."
	defaults := helpDefaults(t, "traefik")
	for name, read := range map[string]func(static.Config) string{
		ingress + "crossprovidernamespaces": func(c static.Config) string { return strings.Join(c.Ingress.CrossProviderNamespaces, ",") },
		nginx + "httpentrypoint":            func(c static.Config) string { return c.NGINX.HTTPEntryPoint },
		nginx + "httpsentrypoint":           func(c static.Config) string { return c.NGINX.HTTPSEntryPoint },
		nginx + "ingressclass":              func(c static.Config) string { return c.NGINX.IngressClass },
		nginx + "controllerclass":           func(c static.Config) string { return c.NGINX.ControllerClass },
	} {
		require.Contains(t, defaults, name)
		unset, err := static.Load([]string{"--providers.kubernetesingress", "--providers.kubernetesingressnginx"}, nil)
		require.NoError(t, err)
		assert.Equal(t, defaults[name], read(unset), name)
		set, err := static.Load([]string{"--" + name + "=given"}, nil)
		require.NoError(t, err)
		assert.Equal(t, "given", read(set), name)
	}
}

func TestEveryReleasesFlagsAreSteppedOver(t *testing.T) {
	// The help gives these sections a default of false, though they cannot stand alone.
	notASwitch := regexp.MustCompile(`^(certificatesresolvers|experimental\.(local)?plugins)\.<name>$`)
	namedSection := regexp.MustCompile(`^(entrypoints|certificatesresolvers)\.`)
	for _, release := range []string{"traefik", "traefik@3.6.12", "traefik@3.0.0", "traefik@2.11.2"} {
		t.Run(release, func(t *testing.T) {
			for name, value := range helpDefaults(t, release) {
				args := []string{"--" + strings.ReplaceAll(name, "<name>", "web")}
				switch {
				case notASwitch.MatchString(name):
					continue
				case value == "true" || value == "false" || name == "global.sendanonymoususage": // The last may have no default.
				case namedSection.MatchString(name):
					args[0] += "=1"
				default:
					args = append(args, "1")
				}
				got, err := static.Load(append(args, "--log.format=reached"), nil)
				if assert.NoError(t, err, name) {
					assert.Equal(t, "reached", got.Log.Format, name)
				}
			}
		})
	}
}

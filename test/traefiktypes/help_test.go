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

func TestEveryReleasesFlagsAreSteppedOver(t *testing.T) {
	// The help gives these sections a default of false, though they cannot stand alone.
	notASwitch := regexp.MustCompile(`^(certificatesresolvers|experimental\.(local)?plugins)\.<name>$`)
	namedSection := regexp.MustCompile(`^(entrypoints|certificatesresolvers)\.`)
	for _, release := range []string{"traefik", "traefik@3.7.1", "traefik@3.6.12", "traefik@3.0.0", "traefik@2.11.2"} {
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

// A word after a flag is its value or else the end of all flags, by the flag's type.
func TestAWordAfterASwitchEndsTheFlags(t *testing.T) {
	for name, value := range helpDefaults(t, "traefik") {
		if (value == "true" || value == "false") && !strings.Contains(name, "<name>") {
			got, err := static.Load([]string{"--" + name, "true", "--log.format=reached"}, nil)
			require.NoError(t, err, name)
			assert.Empty(t, got.Log.Format, name)
		}
	}
}

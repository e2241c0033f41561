package e2e_test

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// choices is the part of /status.json that says which addresses were chosen, and what is wrong.
type choices struct {
	Routes []struct {
		Addresses, PassedOver []string
		AppliesTo, Reason     string
	}
	Ingresses []struct {
		Name          string
		Misconfigured bool
	}
}

func readChoices(traefik *h.Replica) (choices, error) {
	var status choices
	text, err := traefik.Page("/status.json")
	if err == nil {
		err = json.Unmarshal(text, &status)
	}
	return status, err
}

func holdsAll(text string, fragments []string) bool {
	return !slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(text, fragment) })
}

// explains waits until the JSON gives the Ingress that state and a reason with the fragments, and
// until the page and the log have them too. It returns the reason.
func (f *fixture) explains(traefik *h.Replica, ingress *h.Ingress, state string, fragments ...string) string {
	var outcome h.Outcome
	f.Eventually(func() (err error) {
		if outcome, err = traefik.Outcome(ingress); err != nil {
			return err
		}
		if outcome.State != state || !holdsAll(outcome.Reason, fragments) {
			return fmt.Errorf("want state %s and a reason with %q, got %+v", state, fragments, outcome)
		}
		return pageShows(traefik, outcome.Reason)
	})
	traefik.Logs(h.AnyLevel, fragments...)
	return outcome.Reason
}

// passesOver waits until the JSON and the page list a Service as passed over.
func (f *fixture) passesOver(traefik *h.Replica, service string) {
	f.Eventually(func() error {
		status, err := readChoices(traefik)
		if err != nil {
			return err
		}
		for _, route := range status.Routes {
			for _, text := range route.PassedOver {
				if strings.HasPrefix(text, service+" (") {
					return pageShows(traefik, text)
				}
			}
		}
		return fmt.Errorf("the Service %s is not passed over in %+v", service, status.Routes)
	})
}

func pageShows(traefik *h.Replica, text string) error {
	page, err := traefik.Page("/")
	if err == nil && !strings.Contains(html.UnescapeString(string(page)), text) {
		return fmt.Errorf("the page does not show %q", text)
	}
	return err
}

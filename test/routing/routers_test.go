package routing_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// routes has, for each host, the providers that route it.
type routes map[string][]provider

var hostRule = regexp.MustCompile("Host\\([\"`]([^\"`]+)")

// routes reads Traefik's own routers. It returns an error until every provider has delivered.
func (r *trial) routes() (routes, error) {
	_, body, err := r.traefik.Get("traefik", "http://api.test/api/rawdata")
	if err != nil {
		return nil, err
	}
	var loaded struct {
		Middlewares map[string]struct{}
		Routers     map[string]struct {
			Rule, Status string
			// Using has those of the router's entry points that exist.
			Using []string
		}
	}
	if err := json.Unmarshal([]byte(body), &loaded); err != nil {
		return nil, fmt.Errorf("reading Traefik's routers: %w", err)
	}
	routed, awaited := routes{}, maps.Clone(r.settings.Classes)
	for name, router := range loaded.Routers {
		_, by, _ := strings.Cut(name, "@")
		delete(awaited, provider(by))
		if host := hostRule.FindStringSubmatch(router.Rule); host != nil && router.Status != "disabled" && len(router.Using) > 0 {
			routed[host[1]] = append(routed[host[1]], provider(by))
		}
	}
	if _, ok := loaded.Middlewares["compress@file"]; !ok {
		awaited["file"] = ""
	}
	if len(awaited) > 0 {
		return nil, fmt.Errorf("nothing yet from the providers %v", awaited)
	}
	return routed, nil
}

package harness

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

// prober ignores proxy variables and redirects, so it reaches nothing but the address it is given.
var prober = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Timeout:       10 * time.Second,
}

// get returns an error for any answer but 200.
func (r *Replica) get(address, host, path string) (http.Header, []byte, error) {
	request, err := http.NewRequestWithContext(r.cluster.Context(), http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, nil, err
	}
	request.Host = cmp.Or(host, address)
	response, err := prober.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s%s from pod %s: %s", request.Host, path, r.Pod.Name, response.Status)
	}
	return response.Header, body, err
}

// Ping returns nil if Traefik answers its readiness probe.
func (r *Replica) Ping() error {
	_, _, err := r.get(r.Pod.Address("traefik"), "", "/ping")
	return err
}

// Routing returns nil if a plain HTTP request for host on that entry point reaches the backend.
func (r *Replica) Routing(entryPoint, host string) error {
	header, _, err := r.get(r.Pod.Address(entryPoint), host, "/")
	if err == nil && header.Get(backendHeader) == "" {
		return fmt.Errorf("something other than the backend answered for %s", host)
	}
	return err
}

// Send makes a request to an entry point, whatever host its URL names, and returns the answer with
// its body. It follows no redirect, and accepts any certificate.
func (r *Replica) Send(entryPoint string, request *http.Request) (int, string, error) {
	transport := &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, r.Pod.Address(entryPoint))
		},
	}
	client := http.Client{Transport: transport, CheckRedirect: prober.CheckRedirect, Timeout: prober.Timeout}
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

// Get is Send for a plain GET.
func (r *Replica) Get(entryPoint, url string) (int, string, error) {
	request, err := http.NewRequestWithContext(r.cluster.Context(), http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	return r.Send(entryPoint, request)
}

// Routes waits until Traefik serves each Ingress on web.
func (r *Replica) Routes(ingresses ...*Ingress) {
	r.cluster.owner.Helper()
	for _, ingress := range ingresses {
		r.cluster.Eventually(func() error { return r.Routing("web", ingress.Host()) })
	}
}

// Page returns what the plugin serves at a path such as "/metrics". It needs Traefik.Listen.
func (r *Replica) Page(path string) ([]byte, error) {
	_, body, err := r.get(r.Listen, "", path)
	return body, err
}

// Outcome is an Ingress's entry in /status.json.
type Outcome struct {
	Namespace, Name, State, Reason string
	Move, HeldBy                   string
	Addresses                      []string
	Misconfigured                  bool
}

// Problems returns those in /status.json.
func (r *Replica) Problems() []string {
	r.cluster.owner.Helper()
	body, err := r.Page("/status.json")
	r.cluster.Must(err)
	var status struct{ Problems []string }
	r.cluster.Must(json.Unmarshal(body, &status))
	return status.Problems
}

// Outcomes reads /status.json.
func (r *Replica) Outcomes() ([]Outcome, error) {
	body, err := r.Page("/status.json")
	if err != nil {
		return nil, err
	}
	var status struct{ Ingresses []Outcome }
	err = json.Unmarshal(body, &status)
	return status.Ingresses, err
}

// Outcome returns the entry of one Ingress.
func (r *Replica) Outcome(ingress *Ingress) (Outcome, error) {
	outcomes, err := r.Outcomes()
	if err != nil {
		return Outcome{}, err
	}
	for _, outcome := range outcomes {
		if outcome.Namespace == ingress.Namespace && outcome.Name == ingress.Name {
			return outcome, nil
		}
	}
	return Outcome{}, fmt.Errorf("/status.json does not list %s/%s", ingress.Namespace, ingress.Name)
}

// Reports waits until the plugin gives the Ingress that state.
func (r *Replica) Reports(ingress *Ingress, state string) Outcome {
	r.cluster.owner.Helper()
	var outcome Outcome
	r.cluster.Eventually(func() (err error) {
		if outcome, err = r.Outcome(ingress); err == nil && outcome.State != state {
			return fmt.Errorf("want state %s, got %+v", state, outcome)
		}
		return err
	})
	return outcome
}

// Faults waits until the plugin calls the Ingress misconfigured, with that state and a reason that
// holds all the fragments. It moves the Clock on meanwhile, since a new Ingress is given time.
func (r *Replica) Faults(ingress *Ingress, state string, fragments ...string) Outcome {
	r.cluster.owner.Helper()
	var outcome Outcome
	r.cluster.Clock.AdvanceUntil(250*time.Millisecond, func() (err error) {
		outcome, err = r.Outcome(ingress)
		missing := func(fragment string) bool { return !strings.Contains(outcome.Reason, fragment) }
		if err == nil && (!outcome.Misconfigured || outcome.State != state || slices.ContainsFunc(fragments, missing)) {
			return fmt.Errorf("want it misconfigured and %s, with %q; got %+v", state, fragments, outcome)
		}
		return err
	})
	return outcome
}

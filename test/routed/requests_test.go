package routed_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// reply is what a request met.
type reply int

const (
	nothing reply = iota
	toHTTPS
	answer
)

// door is a way in.
type door struct{ entryPoint, scheme string }

// ended is the scheme of a request whose TLS a balancer has ended.
const ended = "https, ended in front"

// truth is what requests show of an Ingress.
type truth struct {
	routed bool
	// doubtful means that it answers, but not as its owner meant. With either, requests cannot tell.
	doubtful, either bool
	why              string
}

// target is a host and path that must answer, from one of some Services.
type target struct {
	host     string
	path     path
	services []string
}

func (r recipe) targets() []target {
	if r.shape == catchAll {
		return []target{{host: "any.test", path: path{text: "/"}, services: []string{r.paths[0].service}}}
	}
	var targets []target
	routed, bare := r.hosts()
	for _, host := range routed {
		if host == "" {
			host = "any.test"
		}
		for _, p := range r.paths {
			t := target{host: strings.Replace(host, "*", "any", 1), path: p}
			for _, twin := range r.paths {
				if twin.text == p.text {
					t.services = append(t.services, twin.service)
				}
			}
			if r.shape == canary {
				t.services = append(t.services, "s0")
			}
			targets = append(targets, t)
		}
	}
	// A bare host is there for DNS, unless something should make it answer.
	speaks := slices.ContainsFunc(r.twists, func(t twist) bool { return t.key == withDefault || strings.HasPrefix(t.key, nginx) && !t.tunes })
	if speaks || r.shape == noPaths && r.has(router+"middlewares") {
		for _, host := range bare {
			targets = append(targets, target{host: host, path: path{text: "/"}, services: []string{"spare"}})
		}
	}
	return targets
}

// arrivals returns the entry points on which its clients arrive.
func (r *round) arrivals(of recipe) []string {
	all := []string{"web", "websecure"}
	if named := strings.Fields(strings.ReplaceAll(of.twisted(router+"entrypoints"), ",", " ")); len(named) > 0 {
		return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(named, name) })
	}
	if r.fronted {
		return all[:1]
	}
	if of.shape == passthrough || of.class == "traefik" && r.secureByDefault {
		return all[1:]
	}
	return all
}

// ask sends requests for each host and path, by each scheme, wherever clients arrive.
func (r *round) ask(of recipe) truth {
	arrivals := r.arrivals(of)
	if len(arrivals) == 0 {
		return truth{why: "it has no entry point"}
	}
	found := truth{routed: true}
	doubt := func(when bool, why string) {
		if when {
			found.doubtful, found.why = true, why
		}
	}
	for _, t := range of.targets() {
		replies := map[door]reply{}
		matched := false
		for _, entryPoint := range arrivals {
			schemes, best := []string{"http", "https"}, nothing
			if of.shape == passthrough {
				schemes = schemes[1:]
			} else if r.fronted && entryPoint == "web" {
				schemes = append(schemes, ended)
			}
			for _, scheme := range schemes {
				d := door{entryPoint, scheme}
				replies[d] = r.send(of, t, d, t.path.text)
				if t.path.instance != "" {
					instance := r.send(of, t, d, t.path.instance)
					replies[d], matched = max(replies[d], instance), matched || instance == answer
				}
				best = max(best, replies[d])
			}
			// Whether the ingress-nginx provider then keeps web is up to its version.
			optional := of.class == "nginx" && entryPoint == "web" && (r.secureByDefault || r.onlyTLS)
			if best == nothing && !optional {
				return truth{why: fmt.Sprintf("%s%s does not answer on %s", t.host, t.path.text, entryPoint)}
			}
		}
		plain, secure := replies[door{"web", "http"}], max(replies[door{"websecure", "https"}], replies[door{"web", ended}])
		anyTLS := secure == answer || replies[door{"web", "https"}] == answer
		// Behind a balancer, a redirect leads back to web with its TLS ended, whatever else would answer there.
		if plain != answer && (!anyTLS || r.fronted && max(plain, secure) == toHTTPS) {
			return truth{why: fmt.Sprintf("%s%s only redirects to HTTPS", t.host, t.path.text)}
		}
		doubt(t.path.instance != "" && !matched, "a pattern is taken letter by letter")
		doubt(of.has(withTLS) && !anyTLS, "nothing takes HTTPS")
		doubt(plain != answer && secure != answer, "neither HTTP on web nor HTTPS on websecure reaches it")
		doubt(strings.HasPrefix(t.path.text, challenge) && plain == nothing, "plain HTTP does not reach the solver")
		doubt(strings.Contains(of.twisted(router+"entrypoints"), "nowhere"), "one entry point is unknown")
		// Braces mean nothing in a regular expression, and a canary's primary may answer for any path alike.
		found.either = found.either || strings.Contains(t.path.text, "{") && of.usesRegex() || strings.HasPrefix(t.path.text, challenge) && r.redirects
	}
	return found
}

func (r recipe) usesRegex() bool {
	return r.has(nginx+"use-regex") || r.has(nginx+"rewrite-target") || strings.HasPrefix(r.twisted(router+"pathmatcher"), "PathRegexp")
}

// send makes one request to Traefik's own port, whatever the host is.
func (r *round) send(of recipe, t target, d door, text string) reply {
	client := http.Client{
		Timeout:       20 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DisableKeepAlives: true,
			TLSClientConfig:   &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}},
			DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, r.traefik.Pod.Address(d.entryPoint))
			},
		},
	}
	// As a browser does, it encodes only what it must.
	address := &url.URL{Scheme: d.scheme, Host: t.host, Opaque: strings.NewReplacer(" ", "%20", `"`, "%22", "`", "%60", "ü", "%C3%BC", "{", "%7B", "}", "%7D").Replace(text)}
	header := http.Header{}
	if d.scheme == ended {
		address.Scheme = "http"
		header.Set("X-Forwarded-Proto", "https")
	}
	response, err := client.Do(&http.Request{Method: http.MethodGet, URL: address, Host: t.host, Header: header})
	r.requests.Add(1)
	if err != nil {
		return nothing
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	location := response.Header.Get("Location")
	// A router to a Service with no pod works. Like ingress-nginx, its provider takes a missing Service for one.
	noPod := slices.ContainsFunc(t.services, func(service string) bool {
		return service == empty || of.class == "nginx" && service != bucket && slices.Contains(breaks, service)
	})
	switch code := response.StatusCode; {
	case code == http.StatusOK && slices.Contains(t.services, string(body)),
		code == http.StatusServiceUnavailable && noPod && of.shape != passthrough,
		code == http.StatusUnauthorized,
		strings.Contains(location, elsewhere):
		return answer
	case strings.HasPrefix(location, "https://"+t.host):
		return toHTTPS
	}
	return nothing
}

// Package kube is the plugin's Kubernetes client: a few types, streams that
// list and watch, and the status write. It stands in for client-go, which
// Traefik's interpreter cannot load.
package kube

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"

// ManagerPrefix starts the field manager of every install of this plugin.
const ManagerPrefix = "traefik-status-publisher/"

// Identity names the pod that Traefik runs in.
type Identity struct {
	// Namespace is empty when nothing tells it.
	Namespace string
	Pod       string
	// Manager is the field manager of this install's writes.
	Manager string
	// Program is the name of Traefik's binary, and so the field manager of its own publisher.
	Program string
}

// Connect returns a client for the API server that Traefik itself uses. It
// sends nothing. The client's requests end with ctx.
func Connect(ctx context.Context, given static.Connection, version string) (*Client, error) {
	c := &Client{ctx: ctx, userAgent: []string{ManagerPrefix + version}}
	endpoint := given.Endpoint
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	switch {
	case host != "" && port != "":
		c.tokenFile, c.caFile = accountDir+"token", accountDir+"ca.crt"
		if endpoint == "" {
			endpoint = net.JoinHostPort(host, port)
		}
	case os.Getenv("KUBECONFIG") != "":
		return nil, errors.New("KUBECONFIG is set, and the plugin cannot read kubeconfig files; unset it and give Traefik's provider endpoint, token and certAuthFilePath instead")
	case endpoint == "":
		return nil, errors.New("this is not a pod, and Traefik's provider has no endpoint; set its endpoint, token and certAuthFilePath")
	default:
		c.caFile = given.CertAuthFilePath
		// The option is a token or a path. No token starts with a slash or a dot.
		if _, err := os.Stat(given.Token); err == nil || strings.IndexAny(given.Token, "/.") == 0 {
			c.tokenFile = given.Token
		} else {
			c.token = strings.TrimSpace(given.Token)
		}
	}

	if !strings.Contains(endpoint, "://") {
		scheme := "https://"
		if c.caFile == "" {
			scheme = "http://"
		}
		endpoint = scheme + endpoint
	}
	server, err := url.Parse(endpoint)
	if err != nil || server.Host == "" {
		return nil, errors.New("the provider's endpoint is not a URL; write it as https://host:port")
	}
	c.server = server.Scheme + "://" + server.Host + strings.TrimRight(server.Path, "/")

	if err := c.readToken(); err != nil {
		return nil, fmt.Errorf("cannot read the token (%w); mount the service account's token (automountServiceAccountToken), or outside a pod correct the provider's token", err)
	}
	if err := c.redial(nil, true); err != nil {
		return nil, fmt.Errorf("cannot read the API server's CA (%w); mount the service account's ca.crt, or outside a pod correct the provider's certAuthFilePath", err)
	}
	c.Self = identify(c.token)
	return c, nil
}

// tokenClaims is the part of a service account's token that names its holder.
type tokenClaims struct {
	Subject    string `json:"sub"`
	Kubernetes struct {
		Pod struct{ Name string }
	} `json:"kubernetes.io"`
}

// identify prefers the token to the hostname, which under hostNetwork is the node's.
func identify(token string) Identity {
	var claims tokenClaims
	if parts := strings.Split(token, "."); len(parts) == 3 {
		if payload, err := base64.RawURLEncoding.DecodeString(parts[1]); err == nil {
			_ = json.Unmarshal(payload, &claims)
		}
	}
	namespace, account := "", ""
	if parts := strings.Split(claims.Subject, ":"); len(parts) == 4 && parts[1] == "serviceaccount" {
		namespace, account = parts[2], parts[3]
	}
	hostname, _ := os.Hostname()
	self := Identity{
		Program:   filepath.Base(os.Args[0]),
		Namespace: firstSet(os.Getenv("POD_NAMESPACE"), namespace),
		Pod:       firstSet(os.Getenv("POD_NAME"), claims.Kubernetes.Pod.Name, hostname),
	}
	self.Manager = ManagerOf(firstSet(namespace, self.Namespace, "unknown"), firstSet(account, "unknown"))
	return self
}

// ManagerOf returns the field manager of the install with that service account, cut to the API's limit.
func ManagerOf(namespace, account string) string {
	return fmt.Sprintf("%.128s", ManagerPrefix+namespace+"/"+account)
}

func firstSet(values ...string) string {
	for _, value := range values {
		if value != "" {
			return value
		}
	}
	return ""
}

package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// secured is the part of an Ingress that bears on its certificates.
type secured struct {
	Metadata struct{ Annotations map[string]string }
	Spec     struct{ TLS []networkingv1.IngressTLS }
}

// issued reports whether cert-manager is asked to make its Secrets.
func (s *secured) issued() bool {
	a := s.Metadata.Annotations
	return a["cert-manager.io/issuer"]+a["cert-manager.io/cluster-issuer"] != "" || a["kubernetes.io/tls-acme"] == "true"
}

// certificates is which TLS Secrets exist. None of their data is read.
type certificates struct {
	// there is by namespace and name, and listed has the namespaces of which all are known.
	there, listed map[string]bool
	// covered has the hosts that some Ingress names with a Secret that may exist, since Traefik shares those.
	covered map[string]bool
}

func (f *forecaster) readCertificates(ctx context.Context, judged []*kube.Ingress) (*certificates, error) {
	c := &certificates{there: map[string]bool{}, listed: map[string]bool{}, covered: map[string]bool{}}
	wanted := map[string]bool{}
	for _, ingress := range judged {
		if s := f.secured[ingress.Key()]; s != nil && slices.ContainsFunc(s.Spec.TLS, func(entry networkingv1.IngressTLS) bool { return entry.SecretName != "" }) {
			wanted[ingress.Namespace] = true
		}
	}
	var refused error
	for _, namespace := range slices.Sorted(maps.Keys(wanted)) {
		names, err := f.server.secretNames(ctx, namespace)
		if c.listed[namespace] = err == nil; denied(err) {
			refused = err
		} else if err != nil {
			return nil, err
		}
		for _, name := range names {
			c.there[namespace+"/"+name] = true
		}
	}
	if refused != nil {
		f.note(sentence(refused.Error() + ", so a missing TLS Secret goes unseen"))
	}
	if f.manifests != nil {
		maps.Copy(c.there, f.manifests.secrets)
	}
	for key, s := range f.secured {
		for _, entry := range s.Spec.TLS {
			for _, host := range entry.Hosts {
				c.covered[host] = c.covered[host] || (entry.SecretName != "" && !c.lacks(namespaceOf(key), entry.SecretName))
			}
		}
	}
	return c, nil
}

func (c *certificates) lacks(namespace, name string) bool {
	return name != "" && c.listed[namespace] && !c.there[namespace+"/"+name]
}

// missing returns a Secret that an Ingress names and that does not exist, with a host that so has no certificate.
func (c *certificates) missing(ingress *kube.Ingress, s *secured) (secret, host string) {
	if s == nil || ingress.Annotations["router.tls.certresolver"] != "" || strings.EqualFold(ingress.Annotations["ssl-passthrough"], "true") {
		return "", ""
	}
	for _, entry := range s.Spec.TLS {
		hosts := entry.Hosts
		if len(hosts) == 0 {
			hosts = ingress.Hosts()
		}
		for _, host := range hosts {
			if c.lacks(ingress.Namespace, entry.SecretName) && !c.covered[host] && !c.covered[wildcardOf(host)] {
				return ingress.Namespace + "/" + entry.SecretName, host
			}
		}
	}
	return "", ""
}

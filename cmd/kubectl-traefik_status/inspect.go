package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// inspector finds what the API shows to be wrong with Ingresses. It says nothing of one that may work.
type inspector struct {
	*forecaster
	traefik *static.Reading
	// known is false where Traefik's configuration is only a guess.
	known    bool
	verdicts map[string]*served.Verdict
	paths    map[string][]*kube.Path

	backends                *backends
	middlewares, tlsOptions *resources
	types                   map[string]string
	certificates            *certificates
	// fallback means that Traefik may have a default certificate.
	fallback bool
	// claims has the first two backends for a host and path. patterned has the hosts on which ingress-nginx takes each path as a pattern.
	claims    map[claim][]claimant
	patterned map[string]bool
	// remarks has the Ingresses that a note is about.
	remarks map[string][]string
}

// claim is all that makes two paths get the same requests at the same priority.
type claim struct {
	host, path, pathType, entryPoints, tls, matcher, class string
	nginx                                                  bool
}

type claimant struct {
	key, backend string
}

// inspect returns the findings by key, for the Ingresses of the namespaces in view. moves has those that are one.
func (f *forecaster) inspect(ctx context.Context, traefik *static.Reading, known bool, verdict func(*kube.Ingress) *served.Verdict, moves map[string]bool) (map[string]*routers.Finding, error) {
	i := &inspector{
		forecaster: f, traefik: traefik, known: known, verdicts: map[string]*served.Verdict{}, paths: map[string][]*kube.Path{},
		claims: map[claim][]claimant{}, patterned: map[string]bool{}, remarks: map[string][]string{},
	}
	var judged []*kube.Ingress
	inView := f.namespaces()
	for _, ingress := range f.all {
		v := verdict(ingress)
		i.verdicts[ingress.Key()] = v
		if v.Publish && !ingress.Unchecked && (slices.Contains(inView, "") || slices.Contains(inView, ingress.Namespace)) {
			judged = append(judged, ingress)
		}
	}
	for _, ingress := range f.shown {
		f.made.details[ingress.Key()] = &detail{ingress: ingress, verdict: i.verdicts[ingress.Key()]}
	}
	if err := i.read(ctx, judged); err != nil {
		return nil, err
	}
	for _, ingress := range f.all {
		if v := i.verdicts[ingress.Key()]; v.Served {
			i.noteClaims(ingress, v)
		}
	}
	findings := map[string]*routers.Finding{}
	for _, ingress := range judged {
		findings[ingress.Key()] = i.find(ingress, moves[ingress.Key()])
	}
	for _, text := range slices.Sorted(maps.Keys(i.remarks)) {
		f.note(text + " This concerns " + few(i.remarks[text]) + ".")
	}
	return findings, nil
}

func few(keys []string) string {
	const named = 3
	if len(keys) > named {
		return fmt.Sprint(strings.Join(keys[:named], ", "), " and ", len(keys)-named, " more")
	}
	return strings.Join(keys, ", ")
}

// read looks up only the kinds that some Ingress names.
func (i *inspector) read(ctx context.Context, judged []*kube.Ingress) (err error) {
	options := i.traefik.Config.Routes
	if i.backends, err = i.readBackends(ctx, !options.EmptyServices || i.check || len(i.names) > 0); err != nil {
		return err
	}
	if i.certificates, err = i.readCertificates(ctx, judged); err != nil {
		return err
	}
	naming := []int{0, 1}
	if i.known && options.SafeNaming {
		naming = naming[1:]
	} else if i.known {
		naming = naming[:1]
	}
	kind := func(name string, needed func(*kube.Ingress) bool) *resources {
		found := &resources{}
		// Traefik 2 may have them in another API group.
		if err == nil && !i.traefik.Version2 && slices.ContainsFunc(judged, needed) {
			found, err = i.readResources(ctx, name, naming)
		}
		return found
	}
	i.middlewares = kind("Middleware", func(each *kube.Ingress) bool { return each.Annotations["router.middlewares"] != "" })
	i.tlsOptions = kind("TLSOption", func(each *kube.Ingress) bool { return each.Annotations["router.tls.options"] != "" })
	stores := kind("TLSStore", func(each *kube.Ingress) bool {
		secret, _ := i.certificates.missing(each, i.secured[each.Key()])
		return secret != ""
	})
	if err == nil {
		i.types, i.fallback = i.middlewares.types(), i.traefik.Certificates || len(stores.byName) > 0 || !stores.listed[""]
	}
	return err
}

func (i *inspector) noteClaims(ingress *kube.Ingress, verdict *served.Verdict) {
	a, key := ingress.Annotations, ingress.Key()
	i.paths[key] = ingress.Paths()
	for _, path := range i.paths[key] {
		i.patterned[path.Host] = i.patterned[path.Host] || (verdict.NGINX && (a["use-regex"] == "true" || a["rewrite-target"] != ""))
		c, own := i.claimOf(ingress, verdict, path)
		others := i.claims[c]
		if own.backend != "" && (len(others) == 0 || (len(others) == 1 && others[0].key != key && others[0].backend != own.backend)) {
			i.claims[c] = append(others, own)
		}
	}
}

// claimOf gives no backend to a path that is not simply one among equals.
func (i *inspector) claimOf(ingress *kube.Ingress, verdict *served.Verdict, path *kube.Path) (claim, claimant) {
	a := ingress.Annotations
	backend := ingress.Namespace + "/" + path.Service
	if path.Default || ingress.Routing.Canary || a["router.priority"]+a["ssl-passthrough"] != "" || i.backends.services[backend] == nil {
		return claim{}, claimant{}
	}
	return claim{path.Host, path.Path, path.Type, ingress.Routing.EntryPoints, a["router.tls"], a["router.pathmatcher"], ingress.Class(), verdict.NGINX}, claimant{ingress.Key(), backend}
}

// find returns the gravest finding, or nil.
func (i *inspector) find(ingress *kube.Ingress, move bool) *routers.Finding {
	verdict, paths := i.verdicts[ingress.Key()], i.paths[ingress.Key()]
	finding := i.assess(ingress, verdict.NGINX)
	if finding != nil && !finding.Routed && verdict.Both {
		if other := i.assess(ingress, true); other == nil || other.Routed {
			finding = other
		}
	}
	if finding != nil && !finding.Routed {
		return finding
	}
	if service := i.backends.idle(ingress.Namespace, paths); service != "" {
		i.remark(ingress, "The Service "+service+" has no ready pod, so Traefik answers 503.")
	}
	for _, other := range []*routers.Finding{i.reported(ingress), i.shadowed(ingress, verdict), i.uncertified(ingress, move)} {
		if other != nil && !i.accepts(ingress, other) && (finding == nil || !other.Routed || (other.Risk && !finding.Risk)) {
			finding = other
		}
		if finding != nil && !finding.Routed {
			break
		}
	}
	return finding
}

func (i *inspector) accepts(ingress *kube.Ingress, finding *routers.Finding) bool {
	return finding.Routed && strings.Contains(i.traefik.Config.Routes.Accept+ingress.Annotations["accept"], finding.Cause.Code)
}

func (i *inspector) remark(ingress *kube.Ingress, text string) {
	if i.made.details[ingress.Key()] != nil {
		i.remarks[text] = append(i.remarks[text], ingress.Key())
	}
}

// assess is for one of Traefik's two providers.
func (i *inspector) assess(ingress *kube.Ingress, nginx bool) *routers.Finding {
	paths := i.paths[ingress.Key()]
	finding := routers.Assess(ingress, &routers.Surroundings{
		Traefik: i.traefik.Config, NGINX: nginx, Backends: i.backends.of(ingress.Namespace, paths), Types: i.types,
		Patterns: i.traefik.OldSyntax || (nginx && slices.ContainsFunc(paths, func(path *kube.Path) bool { return i.patterned[path.Host] })),
	})
	if nginx || len(paths) == 0 || (finding != nil && !finding.Routed) {
		return finding
	}
	spelling := "namespace-name" + crdSuffix
	if i.traefik.Config.Routes.SafeNaming {
		spelling = "namespace_name" + crdSuffix
	}
	for _, name := range references(ingress.Annotations["router.middlewares"]) {
		// Traefik looks for a name with no provider among the Ingress provider's, which makes none.
		if i.middlewares.lacks(name, ingress) || !strings.Contains(name, "@") {
			return routers.Finds("missing-middleware", name, spelling)
		} else if i.middlewares.unseen(name) && i.middlewares.listed[ingress.Namespace] {
			i.remark(ingress, "The Middleware "+name+" is not in the Ingress's namespace, and you may not look for it in others.")
		}
	}
	if name := ingress.Annotations["router.tls.options"]; i.tlsOptions.lacks(name, ingress) {
		return routers.Finds("missing-tls-option", name, spelling)
	}
	return finding
}

// reported is what the installed plugin has found in Traefik's routers. Manifests may be about to mend that.
func (i *inspector) reported(ingress *kube.Ingress) *routers.Finding {
	if i.manifests != nil {
		return nil
	}
	if said := i.made.said[ingress.Key()]; said != nil && said.Misconfigured {
		if finding := routers.Reported(said.Reason, said.State == "waiting"); finding != nil {
			return finding
		}
	}
	if kube.Flagged(ingress.Status) {
		return routers.Finds("marked-unrouted")
	}
	return nil
}

func (i *inspector) shadowed(ingress *kube.Ingress, verdict *served.Verdict) *routers.Finding {
	for _, path := range i.paths[ingress.Key()] {
		c, own := i.claimOf(ingress, verdict, path)
		for _, other := range i.claims[c] {
			if own.backend != "" && len(i.claims[c]) > 1 && other.key != own.key && other.backend != own.backend {
				return routers.Finds("shadowed", path.Host+path.Path, "either it or Ingress "+other.key)
			}
		}
	}
	return nil
}

// uncertified finds a missing TLS Secret. cert-manager may need the address before it can make one, but a move would be held meanwhile.
func (i *inspector) uncertified(ingress *kube.Ingress, move bool) *routers.Finding {
	s := i.secured[ingress.Key()]
	secret, host := i.certificates.missing(ingress, s)
	switch {
	case secret == "":
	case s.issued() && !move:
		i.remark(ingress, "A TLS Secret does not exist yet; cert-manager is asked to make it.")
	case i.fallback:
		i.remark(ingress, "The TLS Secret "+secret+" does not exist, so clients get Traefik's default certificate, which may not cover the host.")
	default:
		return routers.Finds("wrong-certificate", host, "Traefik's stand-in certificate, since the Secret "+secret+" does not exist")
	}
	return nil
}

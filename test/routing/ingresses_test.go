package routing_test

import (
	"cmp"
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	classAnnotation = "kubernetes.io/ingress.class"
	router          = "traefik.ingress.kubernetes.io/router."
)

func plain(*networkingv1.Ingress) {}

func dealIngresses(d *dealer, s settings, count int) []*networkingv1.Ingress {
	var ingresses []*networkingv1.Ingress
	for i := range count {
		ingresses = append(ingresses, h.NewIngress(fmt.Sprintf("ingress-%d", i),
			h.In(deal(d, "namespace", h.Apps, h.Apps, "team", "lab")),
			deal(d, "tier", plain, h.Label("tier", "public"), h.Label("tier", "public"), h.Label("tier", "private")),
			deal(d, "draft", plain, plain, plain, plain, h.Label("draft", "")),
			dealClass(d, s), dealEntryPoints(d), dealPriority(d), dealReference(d),
		))
	}
	return ingresses
}

// dealClass aims some Ingresses at a provider that is on. By chance alone, too few would get past
// the class to meet the other rules.
func dealClass(d *dealer, s settings) h.IngressOption {
	aim := deal(d, "aim", ingressProvider, ingressProvider, ingressProvider, nginxProvider, "", "")
	if class, on := s.Classes[aim]; on {
		return deal(d, "aimed class", h.ClassAnnotation(class), h.Class(cmp.Or(class, "traefik")))
	}
	name := h.Class(deal(d, "class name", "traefik", "traefik", "edge", "edge", "nginx", "nginx", "legacy", "missing"))
	annotation := deal(d, "class annotation", "traefik", "traefik", "edge", "nginx", "nginx", "legacy", "missing", "", "Traefik", " traefik")
	both := func(i *networkingv1.Ingress) {
		name(i)
		h.Annotation(classAnnotation, annotation)(i)
	}
	return deal(d, "class", name, name, name, h.ClassAnnotation(annotation), h.ClassAnnotation(annotation), h.NoClass, h.NoClass, both)
}

func dealEntryPoints(d *dealer) h.IngressOption {
	if deal(d, "has entry points", true, false) {
		return plain
	}
	return h.Annotation(
		deal(d, "entry points key", router+"entrypoints", router+"entrypoints", router+"entrypoints", router+"entryPoints", router+"ENTRYPOINTS", "traefik.ingress.kubernetes.io/Router.entrypoints"),
		deal(d, "entry points", "web", "websecure", "internal", "metrics", "traefik", "web,websecure", " web ", "unknown, internal", "web,", udp+",web",
			"", " ", ",", "unknown", udp, "unknown,"+udp, "WEB", "web internal", "adminUI", "adminui"),
	)
}

func dealPriority(d *dealer) h.IngressOption {
	if deal(d, "has priority", true, false, false, false, false) {
		return h.Annotation(router+deal(d, "priority key", "priority", "priority", "Priority"),
			deal(d, "priority", "10", "-5", "+7", "010", "high", "", "1.5", " 10", "0x10", "1_000", "99999999999999999999"))
	}
	return plain
}

// dealReference names things of another provider, which crossProviderNamespaces can forbid.
func dealReference(d *dealer) h.IngressOption {
	if deal(d, "has reference", true, false, false, false) {
		return deal(d, "reference",
			h.Annotation(router+"middlewares", "compress@file"), h.Annotation(router+"Middlewares", "compress@file"), h.Annotation(router+"middlewares", ""),
			h.Annotation(router+"tls.options", "modern@file"), h.Annotation(router+"tls.options", ""), h.Annotation(router+"tls", "true"),
		)
	}
	return plain
}

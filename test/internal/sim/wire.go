package sim

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// The objects as the API server sends them, read by the plugin's own decoders.

func decoded(text string) *kube.Object {
	object, err := kube.DecodeObject(json.RawMessage(text))
	if err != nil {
		panic(text)
	}
	return object
}

// listOf is a JSON list of one item, or of none if value is empty.
func listOf(format, value string) string {
	if value == "" {
		return "[]"
	}
	return "[" + fmt.Sprintf(format, value) + "]"
}

func serviceObject(v *service) *kube.Object {
	families, policy := `"IPv4"`, "Cluster"
	if v.dualStack {
		families += `,"IPv6"`
	}
	if v.local {
		policy = "Local"
	}
	return decoded(fmt.Sprintf(`{"metadata":{"namespace":"ingress","name":%q,"uid":"%d"},"status":{"loadBalancer":{"ingress":%s}},"spec":{"type":%q,"selector":{"app":"traefik"},`+
		`"ipFamilies":[%s],"externalTrafficPolicy":%q,"clusterIPs":[%q],"externalIPs":%s,"ports":[{"name":"http","protocol":"TCP","port":80,"nodePort":30080,"targetPort":%d}]}}`,
		v.name, v.uid, listOf(`{"ip":%q}`, v.balancer), v.kind, families, policy, v.clusterIP(), listOf("%q", v.external), v.port()))
}

func sliceObject(v *service, pods []*pod) *kube.Object {
	var endpoints []string
	for _, p := range pods {
		endpoints = append(endpoints, fmt.Sprintf(`{"nodeName":%q,"targetRef":{"name":%q,"uid":%q},"conditions":{"serving":%t,"terminating":%t}}`, p.node, p.name, p.name, p.ready, p.terminating))
	}
	return decoded(fmt.Sprintf(`{"metadata":{"name":%q,"labels":{"kubernetes.io/service-name":%q}},"ports":[{"name":"http","port":%d}],"endpoints":[%s]}`, v.name, v.name, v.port(), strings.Join(endpoints, ",")))
}

func nodeObject(n *node) *kube.Object {
	labels, ready := "", "False"
	if n.excluded {
		labels = `"node.kubernetes.io/exclude-from-external-load-balancers":""`
	}
	if n.ready {
		ready = "True"
	}
	var addresses []string
	for _, ip := range strings.Fields(n.internal) {
		addresses = append(addresses, fmt.Sprintf(`{"type":"InternalIP","address":%q}`, ip))
	}
	for _, ip := range strings.Fields(n.external) {
		addresses = append(addresses, fmt.Sprintf(`{"type":"ExternalIP","address":%q}`, ip))
	}
	return decoded(fmt.Sprintf(`{"metadata":{"name":%q,"labels":{%s}},"status":{"conditions":[{"type":"Ready","status":%q}],"addresses":[%s]}}`, n.name, labels, ready, strings.Join(addresses, ",")))
}

func classObject(name string) *kube.Object {
	controller := "traefik.io/ingress-controller"
	if name == "nginx" {
		controller = "k8s.io/ingress-nginx"
	}
	return decoded(fmt.Sprintf(`{"metadata":{"name":%q},"spec":{"controller":%q}}`, name, controller))
}

// frontObject is a cloud balancer that sends every host to the Service "traefik".
func frontObject(hostname string) *kube.Object {
	return decoded(fmt.Sprintf(`{"metadata":{"namespace":"ingress","name":"front","resourceVersion":"1"},"status":{"loadBalancer":{"ingress":%s}},`+
		`"spec":{"ingressClassName":"cloud","defaultBackend":{"service":{"name":"traefik","port":{"number":80}}}}}`, listOf(`{"hostname":%q}`, hostname)))
}

func ingressText(i *ingress) json.RawMessage {
	annotations, labels, managed := fmt.Sprintf(`"traefik.ingress.kubernetes.io/router.priority":"%d"`, i.mark), "", ""
	class, paths := i.class, ""
	if i.backend != "" {
		// The route check trusts routers sooner where no annotation has an effect that they do not show.
		annotations = `"kubernetes.io/ingress.class":"` + i.class + `"`
		class = ""
		paths = `,"http":{"paths":[{"path":"/","pathType":"Prefix","backend":{"service":{"name":"` + i.backend + `","port":{"number":80}}}}]}`
	}
	if i.dropped {
		annotations += `,"traefik.ingress.kubernetes.io/router.colour":"blue"`
	}
	if i.entryPoints != "" {
		annotations += `,"traefik.ingress.kubernetes.io/router.entrypoints":"` + i.entryPoints + `"`
	}
	if i.service != "" {
		annotations += `,"traefik-status-publisher/service":"` + i.service + `"`
	}
	if i.ignored {
		annotations += `,"traefik-status-publisher/ignore":"true"`
	}
	if i.mistyped {
		annotations += `,"traefik-status-publisher/servce":"edge"`
	}
	if i.labelled {
		labels = `"exposed":"true"`
	}
	if i.managed && len(i.status) > 0 {
		managed = `{"manager":"` + i.writer + `","fieldsV1":{"f:status":{"f:loadBalancer":{"f:ingress":{}}}}}`
	}
	status, _ := json.Marshal(i.status)
	parts := strings.Split(i.key, "/")
	return json.RawMessage(fmt.Sprintf(`{"metadata":{"namespace":%q,"name":%q,"uid":"%d","resourceVersion":"%d","generation":%d,"labels":{%s},"annotations":{%s},"managedFields":[%s]},`+
		`"spec":{"ingressClassName":%q,"rules":[{"host":"%s"%s}]},"status":{"loadBalancer":{"ingress":%s}}}`,
		parts[0], parts[1], i.uid, i.version, i.generation, labels, annotations, managed, class, strings.Join(i.hostNames(), `"},{"host":"`), paths, string(status)))
}

func ingressObject(i *ingress) *kube.Ingress {
	object, err := kube.DecodeIngress(ingressText(i))
	if err != nil {
		panic(i.describe())
	}
	return object
}

func podObject(p *pod) *kube.Pod {
	args := []string{"--providers.kubernetesingress"}
	switch {
	case p.config.hidden:
		args = []string{"--configFile=traefik.yaml"}
	case p.config.builtin:
		args = append(args, "--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik")
	default:
		args = append(args, fmt.Sprint("--providers.plugin.statuspublisher.dryRun=", p.config.dryRun))
	}
	return &kube.Pod{
		Labels:  map[string]string{"app": "traefik", "pod-template-hash": fmt.Sprint(p.config.revision)},
		Created: time.Unix(int64(p.created/time.Second), 0).UTC().Format(time.RFC3339), Terminating: p.terminating,
		Containers: []kube.Container{{Name: "traefik", Args: args}},
	}
}

// backendObject has only the Service "absent" missing.
func backendObject(name string) *kube.Backend {
	return &kube.Backend{Missing: name == "absent", Ports: []kube.BackendPort{{Port: 80}}}
}

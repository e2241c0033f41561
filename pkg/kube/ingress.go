package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// IgnoreAnnotation makes the plugin leave an Ingress alone when it is "true".
const IgnoreAnnotation = "traefik-status-publisher/ignore"

// ServiceAnnotation picks one of Traefik's Services for an Ingress.
const ServiceAnnotation = "traefik-status-publisher/service"

// RouteCheckAnnotation makes an Ingress count as routed when it is "off".
const RouteCheckAnnotation = "traefik-status-publisher/route-check"

const (
	ownAnnotation   = "traefik-status-publisher"
	classAnnotation = "kubernetes.io/ingress.class"
	// Traefik matches its annotations in any letter case after the slash.
	traefikAnnotation = "traefik.ingress.kubernetes.io/"
)

// Ingress is one version of an Ingress. It is never changed once decoded.
type Ingress struct {
	Namespace  string
	Name       string
	UID        string
	Version    string
	Generation int64
	Routing    Routing
	// Annotations has those that the route check reads, without their domain:
	// Traefik's "router." ones in lower case, and a few of ingress-nginx's.
	Annotations map[string]string
	// Sum changes with any annotation that Traefik may read.
	Sum     uint32
	Ignored bool
	// Answers means that an annotation may have ingress-nginx answer for a host with no paths.
	Answers bool
	// Unchecked means that RouteCheckAnnotation is "off".
	Unchecked bool
	slim      bool

	// Status is the Fingerprint of the load balancer status.
	Status string
	// Writer is the field manager of that status, if it has one.
	Writer string

	// object is the Ingress as it came but for its managedFields, or only its spec if it is slim.
	object json.RawMessage
}

// Routing is what an Ingress says about who serves it, and where.
type Routing struct {
	// Service is the value of ServiceAnnotation. Mistake says what is wrong with
	// one of the plugin's annotations, and how to mend it.
	Service string
	Mistake string
	// EntryPoints is Traefik's router annotation. Broken names one that makes Traefik drop the Ingress.
	EntryPoints string
	Broken      string

	ClassName          string
	ClassAnnotation    string
	HasClassAnnotation bool
	// Canary means that under ingress-nginx's rules it only shares the routes of another Ingress.
	Canary bool
	// CrossProvider is set when it names middlewares or TLS options.
	CrossProvider bool
}

type wireIngress struct {
	Metadata wireMetadata
	Spec     struct{ IngressClassName string }
	Status   wireStatus
}

type wireMetadata struct {
	Namespace, Name, UID, ResourceVersion string
	CreationTimestamp, DeletionTimestamp  string
	Generation                            int64
	Labels, Annotations                   map[string]string
	ManagedFields                         json.RawMessage
}

type wireManager struct {
	Manager  string
	FieldsV1 struct {
		Status struct {
			LoadBalancer struct {
				Ingress json.RawMessage `json:"f:ingress"`
			} `json:"f:loadBalancer"`
		} `json:"f:status"`
	}
}

// DecodeIngress reads an Ingress as the API server sends it.
func DecodeIngress(object json.RawMessage) (*Ingress, error) {
	wire := &wireIngress{}
	meta := &wire.Metadata
	// Without a version, a write would overwrite whatever is there.
	if json.Unmarshal(object, wire) != nil || meta.Name == "" || meta.ResourceVersion == "" {
		return nil, errNotAPI
	}
	ingress := &Ingress{Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, Version: meta.ResourceVersion, Generation: meta.Generation, object: object}
	if entries := wire.Status.LoadBalancer.Ingress; len(entries) > 0 {
		ingress.Status = Fingerprint(entries)
	}
	ingress.Routing.ClassName = wire.Spec.IngressClassName
	for key, value := range meta.Annotations {
		ingress.readAnnotation(key, value)
	}
	var managers []wireManager
	if json.Unmarshal(meta.ManagedFields, &managers) == nil {
		// They are most of the object, and in a write of the status the server takes its own.
		// With the key's quotes, no text of the user's can match.
		ingress.object = bytes.Replace(object, append([]byte(`"managedFields":`), meta.ManagedFields...), []byte(`"managedFields":null`), 1)
	}
	for _, fields := range managers {
		if len(fields.FieldsV1.Status.LoadBalancer.Ingress) > 0 {
			ingress.Writer = fields.Manager
		}
	}
	return ingress, nil
}

// Key is its namespace and name.
func (i *Ingress) Key() string {
	return i.Namespace + "/" + i.Name
}

// Labels decodes its labels, which few callers need. A slim Ingress has none.
func (i *Ingress) Labels() map[string]string {
	var wire struct {
		Metadata struct{ Labels map[string]string }
	}
	_ = json.Unmarshal(i.object, &wire)
	return wire.Metadata.Labels
}

// Slim returns the Ingress without its metadata, which can be 256 KiB and is
// needed only for a write. WriteStatus reads a slim one again first.
//
//bundle:apart
func (i *Ingress) Slim() *Ingress {
	if i.slim {
		return i
	}
	var wire struct{ Spec json.RawMessage }
	_ = json.Unmarshal(i.object, &wire)
	slim := new(Ingress)
	*slim = *i
	slim.object = json.RawMessage(`{"spec":` + string(wire.Spec) + "}")
	slim.slim = true
	return slim
}

//bundle:apart
func (i *Ingress) readAnnotation(key, value string) {
	if strings.Contains(key, ".ingress.kubernetes.io/") || key == classAnnotation || key == AcceptAnnotation {
		i.Sum += crc32.ChecksumIEEE([]byte(key + "=" + value))
	}
	switch {
	case key == classAnnotation:
		i.Routing.ClassAnnotation = value
		i.Routing.HasClassAnnotation = true
	case strings.HasPrefix(key, nginxAnnotation):
		i.readNGINXAnnotation(key[len(nginxAnnotation):], value)
	case strings.HasPrefix(key, ownAnnotation):
		// Of several mistakes the same one must be named each time.
		if mistake := i.readOwnAnnotation(key, strings.TrimSpace(value)); mistake > i.Routing.Mistake {
			i.Routing.Mistake = mistake
		}
	case strings.HasPrefix(key, traefikAnnotation):
		name := key[len(traefikAnnotation):]
		option, isRouter := strings.CutPrefix(strings.ToLower(name), "router.")
		if isRouter {
			i.keep("router."+option, value)
		} else if strings.HasPrefix(option, "service.") && key > i.Annotations["service."] {
			i.keep("service.", key)
		}
		if isRouter && !i.readRouterOption(option, value) && name > i.Routing.Broken {
			i.Routing.Broken = name
		}
	}
}

// readOwnAnnotation returns what is wrong with one of the plugin's annotations, if anything.
func (i *Ingress) readOwnAnnotation(key, value string) string {
	switch key {
	case IgnoreAnnotation:
		i.Ignored = strings.EqualFold(value, "true")
		if !i.Ignored && value != "" && !strings.EqualFold(value, "false") {
			return fmt.Sprintf(`its annotation %s is %.63q; write "true" or "false"`, key, value)
		}
	case ServiceAnnotation:
		i.Routing.Service = fmt.Sprintf("%.127s", value)
		if value == "" {
			return "its annotation " + key + " is empty; name one of Traefik's Services there, or remove it"
		}
	case RouteCheckAnnotation:
		i.Unchecked = strings.EqualFold(value, "off")
		if !i.Unchecked {
			return fmt.Sprintf(`its annotation %s is %.63q; write "off", or remove it`, key, value)
		}
	case AcceptAnnotation:
		return i.readAccept(value)
	default:
		return "the plugin has no annotation " + key + "; use " + ServiceAnnotation + ", " + RouteCheckAnnotation + ", " + AcceptAnnotation + " or " + IgnoreAnnotation + ", or remove it"
	}
	return ""
}

// Class is its class, by name or by annotation.
func (i *Ingress) Class() string {
	if i.Routing.ClassName != "" {
		return i.Routing.ClassName
	}
	return i.Routing.ClassAnnotation
}

// readRouterOption reports whether Traefik may accept the option. Any unknown
// name is fatal there, but a newer Traefik may know more names, and a wrong
// verdict would withdraw an address. So only the usual slips count.
func (i *Ingress) readRouterOption(name, value string) bool {
	switch name {
	case "entrypoints":
		i.Routing.EntryPoints = value
	case "middlewares", "tls.options":
		i.Routing.CrossProvider = i.Routing.CrossProvider || value != ""
	case "priority":
		_, err := strconv.ParseInt(value, 10, 64)
		return err == nil
	case "observability.accesslogs", "observability.metrics", "observability.tracing":
		_, err := strconv.ParseBool(value)
		return err == nil
	case "entrypoint", "middleware", "tls.option":
		return false
	}
	return true
}

// GetIngress reads an Ingress afresh.
func (c *Client) GetIngress(namespace, name string) (*Ingress, *Failure) {
	object, failure := c.get(Ingresses, namespace, name)
	ingress, _ := DecodeIngress(object)
	return ingress, failure
}

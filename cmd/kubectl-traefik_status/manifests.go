package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

var (
	// helmSource is how helm template names the file of a document.
	helmSource = regexp.MustCompile(`(?m)^# Source: (.+)$`)
	// preamble is the comments and empty lines before an object.
	preamble         = regexp.MustCompile(`\A(?:(?:---|[ \t]*(?:#.*)?)\n)*`)
	fromBadSeparator = regexp.MustCompile(`(?ms)^---[ \t]*[^#\s].*`)
	lineEnd          = regexp.MustCompile(`\r\n?`)
	kindForm         = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	// strict refuses an unknown field, as kubectl apply does.
	strict = serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
)

// place is where an object stands.
type place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p place) String() string {
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// manifests are objects that have not been applied. Each map is by namespace and name. Of one name, that of the last --manifests counts.
type manifests struct {
	// namespace is that of an object that names none.
	namespace string
	objects   int
	ingresses map[string]*networkingv1.Ingress
	places    map[string]place
	services  map[string]json.RawMessage
	// custom has Traefik's own resources, by kind.
	custom map[string][]*resource
	// named has the names by which an annotation refers to one of those.
	named map[string]bool
	// secrets has those that are there, or that a Certificate will make.
	secrets map[string]bool
	classes []json.RawMessage
	// releases has those of the Ingresses, by namespace and the value of releaseLabel.
	releases map[string]bool
	// seen has the Ingresses and Services of the path that is being read, by kind and key.
	seen map[string]sighting
}

type sighting struct {
	object runtime.Object
	at     place
}

// readManifests reads files, folders, and standard input for "-".
func readManifests(paths []string, namespace string, stdin io.Reader) (*manifests, error) {
	m := &manifests{
		namespace: namespace, ingresses: map[string]*networkingv1.Ingress{}, places: map[string]place{},
		services: map[string]json.RawMessage{}, custom: map[string][]*resource{}, named: map[string]bool{}, secrets: map[string]bool{}, releases: map[string]bool{},
	}
	for _, root := range paths {
		before := m.objects
		m.seen = map[string]sighting{}
		if err := m.readPath(root, stdin); err != nil {
			return nil, err
		}
		// A command that has failed before the pipe must not pass for a clean check.
		if m.objects == before {
			return nil, fmt.Errorf("--manifests %s has no Kubernetes object; correct the path, or see that the command before the pipe works", root)
		}
	}
	return m, nil
}

func (m *manifests) readPath(root string, stdin io.Reader) error {
	if root == "-" {
		return m.read("<stdin>", stdin)
	}
	info, err := os.Stat(root)
	if err != nil {
		return fmt.Errorf("cannot read the manifests (%w); correct --manifests", err)
	} else if !info.IsDir() {
		return m.readFile(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case err != nil:
			return fmt.Errorf("cannot read the manifests in %s (%w); correct --manifests", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		return m.readFile(filepath.Join(root, path))
	})
}

func (m *manifests) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the manifests (%w); correct --manifests", err)
	}
	defer file.Close()
	return m.read(path, file)
}

func (m *manifests) read(name string, file io.Reader) error {
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return fmt.Errorf("cannot read %s (%w); correct --manifests", name, err)
	}
	text = lineEnd.ReplaceAll(text, []byte("\n"))
	documents, err := split(text)
	if err != nil {
		before := text[:len(text)-len(fromBadSeparator.Find(text))]
		return fmt.Errorf("%s has text after the --- in line %d; put that on a line of its own", name, 1+bytes.Count(before, []byte("\n")))
	}
	offset, line := 0, 1
	for _, document := range documents {
		start := offset + max(bytes.Index(text[offset:], bytes.TrimSuffix(document, []byte("\n"))), 0)
		line += bytes.Count(text[offset:start], []byte("\n"))
		at := place{File: name, Line: line + bytes.Count(preamble.Find(document), []byte("\n"))}
		object, err := json.RawMessage(document), error(nil)
		if !json.Valid(document) {
			object, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			// With the lines before it, the parser's number is that in the file.
			_, numbered := yaml.YAMLToJSON(append(bytes.Repeat([]byte("\n"), line-1), document...))
			return fmt.Errorf("%s is neither YAML nor JSON in the document from line %d (%w); correct it, or render it first if it is a template", name, at.Line, cmp.Or(numbered, err))
		}
		if source := helmSource.FindSubmatch(preamble.Find(document)); source != nil {
			at.File = fmt.Sprintf("%s (%s)", source[1], name)
		}
		if err := m.add(object, at); err != nil {
			return err
		}
		offset = min(start+len(document), len(text))
		line += bytes.Count(text[start:offset], []byte("\n"))
	}
	return nil
}

// split returns the values of a stream of JSON, or else the documents of YAML.
func split(text []byte) ([][]byte, error) {
	var documents [][]byte
	for values := json.NewDecoder(bytes.NewReader(text)); utilyaml.IsJSONBuffer(text); {
		var value json.RawMessage
		if err := values.Decode(&value); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			break
		}
		documents = append(documents, value)
	}
	documents = nil
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// add passes over what is no Kubernetes object, such as a chart's values, and over the kinds that do not matter.
func (m *manifests) add(object json.RawMessage, at place) error {
	var head struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name string }
		Items    []json.RawMessage
	}
	if _ = json.Unmarshal(object, &head); head.Kind == "" {
		return nil
	}
	m.objects++
	// A slip would otherwise pass for a kind that does not matter.
	slip := slices.ContainsFunc([]string{"Ingress", "Service", "List"}, func(kind string) bool { return kind != head.Kind && strings.EqualFold(kind, head.Kind) })
	if head.APIVersion != "" && (slip || !kindForm.MatchString(head.Kind)) {
		return fmt.Errorf("%s: the API server would refuse the kind %q; correct it", at, head.Kind)
	}
	namespace := cmp.Or(head.Metadata.Namespace, m.namespace)
	key := namespace + "/" + head.Metadata.Name
	var err error
	var decoded runtime.Object
	switch kind := head.GroupVersionKind(); kind.GroupKind().String() {
	case "Ingress.networking.k8s.io", "Ingress.extensions", "Ingress":
		ingress := &networkingv1.Ingress{}
		if err = decodeStrictly(object, ingress); head.APIVersion != networkingv1.SchemeGroupVersion.String() {
			err = fmt.Errorf("its apiVersion is %q, and must be networking.k8s.io/v1", head.APIVersion)
		} else if err == nil && ingress.Name == "" {
			err = errors.New("it has no name")
		}
		ingress.Namespace = namespace
		m.ingresses[key], m.places[key], decoded = ingress, at, ingress
		if release := ingress.Labels[releaseLabel]; release != "" {
			m.releases[namespace+"/"+release] = true
		}
	case "Service":
		decoded = &corev1.Service{}
		err = decodeStrictly(object, decoded)
		m.services[key] = object
	case "IngressClass.networking.k8s.io":
		class := &networkingv1.IngressClass{}
		if err = decodeStrictly(object, class); err == nil {
			class.Namespace, class.ResourceVersion = "", "0"
			object, err = json.Marshal(class)
			m.classes = append(m.classes, object)
		}
	case "Secret", "SealedSecret.bitnami.com":
		m.secrets[key] = true
	case "Certificate.cert-manager.io", "ExternalSecret.external-secrets.io":
		var maker struct {
			Spec struct {
				SecretName string
				Target     struct{ Name string }
			}
		}
		err = json.Unmarshal(object, &maker)
		m.secrets[namespace+"/"+cmp.Or(maker.Spec.SecretName, maker.Spec.Target.Name, head.Metadata.Name)] = true
	case "Middleware." + traefikGroup, "TLSOption." + traefikGroup, "TLSStore." + traefikGroup:
		custom := &resource{}
		err = json.Unmarshal(object, custom)
		custom.Metadata.Namespace = namespace
		m.custom[kind.Kind] = append(m.custom[kind.Kind], custom)
		for _, name := range custom.names() {
			m.named[name] = true
		}
	default:
		for n := 0; n < len(head.Items) && err == nil && strings.HasSuffix(kind.Kind, "List"); n++ {
			err = m.add(head.Items[n], at)
		}
		return err
	}
	if err != nil {
		return fmt.Errorf("%s: the API server would refuse the %s %s (%w); correct it", at, head.Kind, key, err)
	}
	if first, twice := m.seen[head.Kind+key]; twice && !reflect.DeepEqual(first.object, decoded) {
		return fmt.Errorf("%s and %s both have the %s %s, and differ; give one environment at a time, and render overlays first, as with kustomize build", first.at, at, head.Kind, key)
	}
	m.seen[head.Kind+key] = sighting{decoded, at}
	return nil
}

func decodeStrictly(object json.RawMessage, into runtime.Object) error {
	_, _, err := strict.Decode(object, nil, into)
	return err
}

package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

func decoded(t *testing.T, text string) *Ingress {
	t.Helper()
	ingress, err := DecodeIngress([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return ingress
}

func annotatedIngress(t *testing.T, annotations string) *Ingress {
	return decoded(t, `{"metadata":{"name":"shop","resourceVersion":"1","annotations":{`+strings.ReplaceAll(annotations, "OWN", "traefik-status-publisher")+`}}}`)
}

func TestThePluginsOwnAnnotations(t *testing.T) {
	for annotations, want := range map[string]string{
		`"OWN/ignore":" True "`:   `true "" .`,
		`"OWN/ignore":"false"`:    `false "" .`,
		`"OWN/service":" inner "`: `false "inner" .`,
		`"example.org/OWN":"x"`:   `false "" .`,
		`"OWN/ignore":"yes"`:      `false "" its annotation traefik-status-publisher/ignore is "yes"; write "true" or "false"`,
		`"OWN/service":""`:        `false "" its annotation traefik-status-publisher/service is empty`,
		`"OWN/servce":"a"`:        `false "" the plugin has no annotation traefik-status-publisher/servce; use`,
		`"OWN/route-check":"Off"`: `false "" .`,
		`"OWN/route-check":"no"`:  `false "" its annotation traefik-status-publisher/route-check is "no"; write "off"`,
	} {
		ingress := annotatedIngress(t, annotations)
		if got := fmt.Sprintf("%t %q %s.", ingress.Ignored, ingress.Routing.Service, ingress.Routing.Mistake); !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOfSeveralMistakesTheSameIsNamedEachTime(t *testing.T) {
	named := map[string]bool{}
	for i := 0; i < 20; i++ {
		named[annotatedIngress(t, `"OWN/a":"","OWN/b":"","OWN/ignore":"1"`).Routing.Mistake] = true
	}
	if len(named) != 1 {
		t.Errorf("got %v", named)
	}
}

func TestOnlyManagedFieldsAreLeftOutOfAWrite(t *testing.T) {
	for _, fields := range []string{`[]`, `[{}]`, `[{"manager":"helm"}]`} {
		before := fmt.Sprintf(`"metadata":{"name":"shop","resourceVersion":"1","annotations":{"managedFields":%q,"copy":%q},"managedFields":`, fields, `"managedFields":`+fields)
		body := statusBody(decoded(t, "{"+before+fields+"}}"), []Address{})
		if !strings.Contains(body, before+"null}") {
			t.Errorf("got  %s\nwant %snull}", body, before)
		}
	}
}

func TestPaths(t *testing.T) {
	const backend = `{"service":{"name":"app","port":{"number":80}}}`
	for spec, want := range map[string]string{
		`"rules":[{"host":"a"}]`:      "",
		`"defaultBackend":` + backend: " app:80 true true;",
		`"rules":[{"host":"a","http":{"paths":[{"path":"/x","backend":{"service":{"name":"x","port":{"name":"http"}}}}]}}],"defaultBackend":` + backend: "a/x x:http false false; app:80 true false;",
	} {
		ingress := decoded(t, `{"metadata":{"name":"shop","resourceVersion":"1"},"spec":{`+spec+`}}`)
		for _, form := range []*Ingress{ingress, ingress.Slim()} {
			got := ""
			for _, path := range form.Paths() {
				got += fmt.Sprintf("%s%s %s:%s %t %t;", path.Host, path.Path, path.Service, path.Port, path.Default, path.Alone)
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

// echo answers a GET with a list of one object, and any other request with its own body, which it keeps.
type echo struct {
	mu     sync.Mutex
	listed string
	bodies []string
}

func (e *echo) answer(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	if r.Method == http.MethodGet {
		body = []byte(`{"metadata":{"resourceVersion":"9"},"items":[` + e.listed + "]}")
	} else {
		e.bodies = append(e.bodies, string(body))
		body = []byte(`{"metadata":{"resourceVersion":"9"}}`)
	}
	_, _ = w.Write(body)
}

func (e *echo) sent() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.Join(e.bodies, "\n")
}

func (e *echo) connect(t *testing.T) *Client {
	return connectTo(t, "", func(w http.ResponseWriter, r *http.Request) { e.answer(w, r) })
}

func TestASlimIngressIsWrittenWithAllItsMetadataOrNotAtAll(t *testing.T) {
	const metadata = `{"name":"shop","resourceVersion":"1","labels":{"a":"b"},"finalizers":["keep"]}`
	const whole = `{"metadata":` + metadata + `,"spec":{}}`
	ingress := decoded(t, whole)
	slim := ingress.Slim()
	if strings.Contains(string(slim.object), "keep") || slim.Slim() != slim || ingress.Labels()["a"] != "b" {
		t.Fatalf("the slim one holds %s, and the whole one %s", string(slim.object), string(ingress.object))
	}
	for _, listed := range []string{whole, strings.Replace(whole, `"1"`, `"2"`, 1), ""} {
		e := &echo{listed: listed}
		_, failure := e.connect(t).WriteStatus(slim, []Address{{IP: "192.0.2.1"}})
		if listed == whole && (failure != nil || !strings.Contains(e.sent(), metadata)) {
			t.Errorf("it sent %q", e.sent())
		}
		if listed != whole && (failure == nil || !failure.Outdated() || e.sent() != "") {
			t.Errorf("with %q stored, it sent %q; want a conflict", listed, e.sent())
		}
	}
}

func TestAnEventsMessageFitsAndKeepsItsFix(t *testing.T) {
	facts := strings.Repeat("f", 700) + "; a route's fix"
	for _, middle := range []string{"", strings.Repeat("x", 2000), strings.Repeat("€", 2000)} {
		e := &echo{}
		failure := e.connect(t).CreateEvent(&Event{Ingress: &Ingress{Name: "shop"}, Message: "cause\x1b\n\"" + facts + middle + "; the fix"})
		var sent struct{ Message string }
		if err := json.Unmarshal([]byte(e.sent()), &sent); err != nil || failure != nil {
			t.Fatalf("it sent %s", e.sent())
		}
		if got := sent.Message; len(got) > 1024 || strings.Contains(got, "\uFFFD") || !strings.HasPrefix(got, `cause "`+facts) || !strings.HasSuffix(got, "; the fix") {
			t.Errorf("%d bytes: %q", len(got), got)
		}
	}
}

func TestAListIsHandedOnAsItComesAndEndsOnlyIfItIsWhole(t *testing.T) {
	const watch = `200 {"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"9"}}}`
	for _, c := range []struct {
		replies []string
		want    string
	}{
		{[]string{page("5", "n", 1), page("5", "", 1), watch}, "begin {} {} end"},
		{[]string{`200 {"items":[1,2],"kind":"List","metadata":{"resourceVersion":"5"}}`, watch}, "begin 1 2 end"},
		{[]string{`200 {"metadata":{"resourceVersion":"5"},"items":null}`, watch}, "begin end"},
		{[]string{page("5", "n", 1), "410 {}", page("6", "", 1), watch}, "begin {} begin {} end"},
		{[]string{`200 {"metadata":{"resourceVersion":"5"},"items":[{},{"a"`}, "begin {} failure"},
		{[]string{`200 {"metadata":{"resourceVersion":"5"},"items":[{}`}, "begin {} failure"},
		{[]string{`200 {"metadata":{"resourceVersion":"5"},"items":[{}]`}, "begin {} failure"},
	} {
		if got := streamed(t, c.replies); got != c.want {
			t.Errorf("%q: got %q, want %q", c.replies, got, c.want)
		}
	}
}

func streamed(t *testing.T, replies []string) string {
	s := &script{replies: replies}
	var seen []string
	stream := &Stream{Client: s.connect(t, ""), Source: Source{Resource: Services}}
	stream.Health = func(*Failure) {}
	stream.Begin = func() { seen = append(seen, "begin") }
	stream.Item = func(object json.RawMessage) error {
		seen = append(seen, string(object))
		return nil
	}
	stream.End = func() { seen = append(seen, "end") }
	if stream.listAndWatch() != nil {
		seen = append(seen, "failure")
	}
	return strings.Join(seen, " ")
}

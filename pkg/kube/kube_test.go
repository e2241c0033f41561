package kube

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// script answers requests in turn, each with "<code> <body>". It covers replies
// that a real API server cannot be made to give.
type script struct {
	mu      sync.Mutex
	replies []string
	asked   []string
	seen    []string
}

func (s *script) answer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query := r.URL.Query()
	asked := "list"
	if query.Get("watch") == "true" {
		asked = "watch"
	} else if !query.Has("limit") {
		asked = "whole"
	}
	s.asked = append(s.asked, asked+query.Get("resourceVersion")+query.Get("continue"))
	var code int
	reply := s.replies[0]
	s.replies = s.replies[1:]
	_, _ = fmt.Sscan(reply, &code)
	w.WriteHeader(code)
	_, _ = w.Write([]byte(strings.ReplaceAll(reply[4:], "TOKEN", r.Header.Get("Authorization"))))
}

func outsideAPod(t *testing.T) {
	for _, name := range []string{"KUBERNETES_SERVICE_HOST", "KUBECONFIG", "POD_NAME", "POD_NAMESPACE"} {
		t.Setenv(name, "")
	}
}

func (s *script) connect(t *testing.T, token string) *Client {
	return connectTo(t, token, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r) })
}

func connectTo(t *testing.T, token string, answer func(http.ResponseWriter, *http.Request)) *Client {
	outsideAPod(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/", answer)
	server := httptest.NewServer(mux)
	t.Cleanup(func() { server.Close() })
	client, err := Connect(context.Background(), static.Connection{Endpoint: server.URL, Token: token}, "test")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func page(version, next string, items int) string {
	return fmt.Sprintf(`200 {"metadata":{"resourceVersion":%q,"continue":%q},"items":[%s]}`, version, next, strings.TrimSuffix(strings.Repeat("{},", items), ","))
}

func event(kind, version string) string {
	return fmt.Sprintf(`{"type":%q,"object":{"metadata":{"resourceVersion":%q}}}`, kind, version)
}

func (s *script) follow(t *testing.T) {
	items := 0
	stream := &Stream{Client: s.connect(t, ""), Source: Source{Resource: Services}}
	stream.Health = func(*Failure) {}
	stream.Begin = func() { items = 0 }
	stream.Item = func(json.RawMessage) error {
		items++
		return nil
	}
	stream.End = func() { s.seen = append(s.seen, fmt.Sprint("all:", items)) }
	stream.Event = func(_ json.RawMessage, version string, deleted bool) error {
		if version == "" {
			return errNotAPI
		}
		s.seen = append(s.seen, fmt.Sprint("deleted:", deleted))
		return nil
	}
	for s.left() > 0 {
		if failure := stream.listAndWatch(); failure != nil {
			s.seen = append(s.seen, fmt.Sprint("failure:", failure.Code))
		}
	}
}

func (s *script) left() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.replies)
}

func TestAStreamListsAndWatches(t *testing.T) {
	end := "200 " + event("BOOKMARK", "99")
	for _, c := range []struct {
		replies     []string
		asked, seen string
	}{
		{[]string{page("5", "n", 2), page("5", "", 1), "200 " + event("ADDED", "6") + event("DELETED", "7") + event("BOOKMARK", "8"), end}, "list listn watch5 watch8", "all:3 deleted:false deleted:true"},
		{[]string{page("5", "n", 2), "410 {}", page("6", "", 3), end}, "list listn whole watch6", "all:3"},
		{[]string{page("5", "n", 2), "500 oops", page("6", "", 0), end}, "list listn list watch6", "failure:500 all:0"},
		{[]string{"200 {}", "200 <html>", page("5", "", 0), end}, "list list list watch5", "failure:0 failure:0 all:0"},
		{[]string{page("5", "", 0), "410 {}", page("6", "", 0), end}, "list watch5 list watch6", "all:0 failure:410 all:0"},
		{[]string{page("5", "", 0), `200 {"type":"ERROR","object":{"code":410}}`, page("6", "", 0), end}, "list watch5 list watch6", "all:0 failure:410 all:0"},
		{[]string{page("5", "", 0), "200 " + event("ADDED", "6") + `{"type":"ADD`, "429 {}", "200 ", end}, "list watch5 watch6 watch6 watch6", "all:0 deleted:false failure:429 failure:0"},
		{[]string{page("5", "", 0), "200 <html>", page("6", "", 0), "200 " + event("ADDED", ""), page("7", "", 0), "400 {}", page("8", "", 0), "200 " + event("NEW", "9")}, "list watch5 list watch6 list watch7 list watch8", "all:0 failure:0 all:0 failure:0 all:0 failure:400 all:0"},
	} {
		s := &script{replies: c.replies}
		s.follow(t)
		if asked, seen := strings.Join(s.asked, " "), strings.Join(s.seen, " "); asked != c.asked || seen != c.seen {
			t.Errorf("asked %q and saw %q\nwant  %q and %q", asked, seen, c.asked, c.seen)
		}
	}
}

func TestWriteFailuresNameTheirFix(t *testing.T) {
	ingress, err := DecodeIngress([]byte(`{"metadata":{"namespace":"apps","name":"shop","resourceVersion":"1"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for reply, want := range map[string]string{
		`403 {"message":"User cannot update resource"}`:  `{apiGroups: ["networking.k8s.io"], resources: [ingresses/status], verbs: [update]}`,
		`403 {"message":"ingresses \"shop\" is denied"}`: "refuses the status (403 ingresses is denied)",
		`500 {"message":"it said TOKEN"}`:                "(500 it said Bearer [token])",
		`401 nope`:                                       "rejects Traefik's token",
		`302 `:                                           "is failing",
		`200 {}`:                                         "not a Kubernetes object",
		`200 {"kind":"Ingress"}`:                         "not a Kubernetes object",
	} {
		s := &script{replies: []string{reply}}
		_, failure := s.connect(t, "a-secret-token").WriteStatus(ingress, []Address{{IP: "192.0.2.1"}})
		if failure == nil {
			t.Errorf("%s passed for success", reply)
		} else if got := failure.Explain(); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRetryAfterIsBounded(t *testing.T) {
	for seconds, want := range map[int]time.Duration{7: 7 * time.Second, 1 << 40: maxRetryAfter} {
		s := &script{replies: []string{fmt.Sprintf(`429 {"details":{"retryAfterSeconds":%d}}`, seconds)}}
		if _, failure := s.connect(t, "").GetPod("ns", "pod"); failure.RetryAfter != want {
			t.Errorf("%d s gives %v", seconds, failure.RetryAfter)
		}
	}
}

func TestAnIngressWithoutAVersionIsNeverWritable(t *testing.T) {
	if _, err := DecodeIngress([]byte(`{"metadata":{"name":"shop"}}`)); err == nil {
		t.Error("it was decoded")
	}
}

func TestFingerprintIgnoresOrderOnly(t *testing.T) {
	http80 := Port{Port: 80, Protocol: "TCP"}
	http443 := Port{Port: 443, Protocol: "TCP"}
	one := Fingerprint([]Address{{IP: "192.0.2.1", Hostname: "a", Ports: []Port{http80, http443}}, {Hostname: "b"}})
	if one != Fingerprint([]Address{{Hostname: "b"}, {IP: "192.0.2.1", Hostname: "a", Ports: []Port{http443, http80}}}) {
		t.Error("order counts")
	}
	if one == Fingerprint([]Address{{IP: "192.0.2.1", Hostname: "a", Ports: []Port{http80}}, {Hostname: "b"}}) {
		t.Error("ports do not count")
	}
	if got := strings.Join(Hosts(one), " "); got != "b 192.0.2.1 a" {
		t.Errorf("hosts: %s", got)
	}
}

func TestIdentity(t *testing.T) {
	outsideAPod(t)
	token := func(account string) string {
		claims := `{"sub":"system:serviceaccount:ingress:` + account + `","kubernetes.io":{"pod":{"name":"from-token"}}}`
		return "x." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".y"
	}
	if self := identify(token("traefik")); self.Namespace+" "+self.Pod+" "+self.Manager != "ingress from-token traefik-status-publisher/ingress/traefik" {
		t.Errorf("got %s %s %s", self.Namespace, self.Pod, self.Manager)
	}
	t.Setenv("POD_NAME", "from-env")
	if self := identify(token(strings.Repeat("a", 200))); self.Pod != "from-env" || len(self.Manager) != 128 {
		t.Errorf("got %s %s", self.Pod, self.Manager)
	}
}

func TestConnectNamesWhatIsMissing(t *testing.T) {
	outsideAPod(t)
	garbage := filepath.Join(t.TempDir(), "ca.crt")
	if err := os.WriteFile(garbage, []byte("not PEM"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, given := range map[string]static.Connection{
		"has no endpoint":          {},
		"not a URL":                {Endpoint: "https://"},
		"cannot read the token":    {Endpoint: "127.0.0.1:1", Token: garbage + ".absent"},
		"holds no PEM certificate": {Endpoint: "127.0.0.1:1", CertAuthFilePath: garbage},
	} {
		if _, err := Connect(context.Background(), given, "test"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAReplyOfAnotherShapeIsAFailure(t *testing.T) {
	const other = `200 {"metadata":{"resourceVersion":"1"}}`
	client := (&script{replies: []string{other, other}}).connect(t, "")
	_, ofIngress := client.GetIngress("apps", "shop")
	_, ofPod := client.GetPod("ns", "pod")
	if ofIngress == nil || ofPod == nil || !strings.Contains(ofIngress.Explain(), "API at http://127.0.0.1") {
		t.Errorf("the failures are %v and %v", ofIngress, ofPod)
	}
}

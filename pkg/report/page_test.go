package report

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/journal"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

func render(t *testing.T, s *snapshot.Snapshot, query string) string {
	t.Helper()
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	html := &bytes.Buffer{}
	if err := writePage(html, s, values); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

// captured returns the first group of each match.
func captured(pattern, html string) []string {
	var groups []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(html, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func rowNames(html string) []string { return captured(`<tr id="apps:([^"]+)">`, html) }

func TestPageFiltersAndPutsTroubleFirst(t *testing.T) {
	s := emptySnapshot()
	s.Ingresses = []snapshot.Ingress{
		{Namespace: "apps", Name: "blog", State: decide.Skipped, Reason: "IngressClass nginx is foreign"},
		{Namespace: "apps", Name: "cart", State: decide.Published, Current: []string{"192.0.2.53"}},
		{Namespace: "apps", Name: "shop", State: decide.Published, Hosts: []string{"www.example.org", "*.shop.example.org"}},
		{Namespace: "apps", Name: "shop-admin", State: decide.Waiting},
		{Namespace: "apps", Name: "wiki", State: decide.Failed, Causes: "write-refused-1a "},
	}
	for query, want := range map[string]string{
		"":                                      "wiki shop-admin cart shop blog",
		"q=+SHOP+":                              "shop-admin shop",
		"q=apps/c":                              "cart",
		"q=ingressclass":                        "blog",
		"q=192.0.2":                             "cart",
		"q=shop+waiting":                        "shop-admin",
		"q=write-refused":                       "wiki",
		"q=WWW.example.org":                     "shop",
		"q=https://www.example.org:8443/cart?a": "shop",
		"q=eu.shop.example.org":                 "shop",
		"q=a.eu.shop.example.org":               "",
		"q=.*":                                  "",
		"state=published":                       "cart shop",
		"state=published&q=shop":                "shop",
		"state=unknown":                         "",
	} {
		if got := strings.Join(rowNames(render(t, s, query)), " "); got != want {
			t.Errorf("?%s shows %q, want %q", query, got, want)
		}
	}
	tabs := strings.Join(captured(`>([a-z]+ \d+)</a>`, render(t, s, "q=shop&state=waiting")), ", ")
	if want := "misconfigured 0, failed 0, contested 0, waiting 1, pending 0, published 1, skipped 0"; tabs != want {
		t.Errorf("the tabs are %q, want %q", tabs, want)
	}
}

func TestPagesHoldAHundredRows(t *testing.T) {
	const first = "0 to 99, links [2], [1 to 100 of 200]"
	for _, test := range []struct {
		total int
		page  string
		want  string
	}{
		{100, "", "0 to 99, links [], [1 to 100 of 100]"},
		{101, "2", "100 to 100, links [1], [101 to 101 of 101]"},
		{1000, "2", "100 to 199, links [1 3], [101 to 200 of 1,000]"},
		{10000, "25", "2400 to 2499, links [24 26], [2,401 to 2,500 of 10,000]"},
		{200, "", first},
		{200, "3", first},
		{200, "-1", first},
		{200, "last", first},
		{200, "9223372036854775807", first},
	} {
		s := emptySnapshot()
		for i := 0; i < test.total; i++ {
			s.Ingresses = append(s.Ingresses, snapshot.Ingress{Namespace: "apps", Name: fmt.Sprint(i), State: decide.Published})
		}
		html := render(t, s, "page="+test.page)
		rows := rowNames(html)
		if got := fmt.Sprintf("%s to %s, links %v, %v", rows[0], rows[len(rows)-1], captured(`page=(\d+)#`, html), captured(`<span>([^<]*)`, html)); got != test.want {
			t.Errorf("page %q of %d shows %s, want %s", test.page, test.total, got, test.want)
		}
	}
}

func TestPageEscapesEveryText(t *testing.T) {
	const markup = `"><marquee>`
	list := []string{markup}
	s := &snapshot.Snapshot{
		DryRun: true, Version: markup, Scope: markup, Summary: markup, Problems: list, Install: list, Unlisted: markup, Move: &journal.Progress{Summary: markup},
		Causes:    []*snapshot.Cause{{ID: markup, Code: markup, Message: markup, Ingresses: list}},
		Groups:    []snapshot.Group{{EntryPoints: list, Services: list, Rules: list, Reason: markup, PassedOver: list}},
		Ingresses: []snapshot.Ingress{{Namespace: markup, Name: markup, State: decide.Skipped, Reason: markup, Current: list, Hosts: list}},
	}
	escaped := url.QueryEscape(markup)
	for query, want := range map[string]int{"": 20, "q=" + escaped: 21, "state=" + escaped: 13} {
		html := render(t, s, query)
		if got := strings.Count(html, "&#34;&gt;&lt;marquee&gt;"); got != want || strings.Contains(html, "<marquee") {
			t.Errorf("?%s shows the text %d times, want %d and no markup:\n%s", query, got, want, html)
		}
	}
}

func TestPageSaysWhenItIsADryRun(t *testing.T) {
	for _, summary := range []string{"", "0 of 60 would change"} {
		s := emptySnapshot()
		s.Summary = summary
		s.DryRun = summary != ""
		if said := strings.Contains(render(t, s, ""), "dry run, so nothing is written: "+summary); said != (summary != "") {
			t.Errorf("with the summary %q the page mentions a dry run: %v", summary, said)
		}
	}
}

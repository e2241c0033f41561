package plugin

import (
	"fmt"
	"strings"
	"testing"
)

func TestClassesWithDottedNames(t *testing.T) {
	o := read(t, `{"classes": {"Inner": {"service": "a", "example": {"org": {"source": "nodes"}}}, "edge.example.org": {"addresses": "192.0.2.1"}}}`)
	classes := o.settings.Options.Classes
	if len(o.errors) != 0 || len(classes) != 3 {
		t.Fatalf("%d classes, and errors %q", len(classes), o.errors)
	}
	if got := classes["inner"].Services[0] + " " + string(classes["inner.example.org"].Source) + " " + classes["edge.example.org"].Addresses[0].IP; got != "a nodes 192.0.2.1" {
		t.Error(got)
	}
}

func TestRouteCheckAndEvents(t *testing.T) {
	for given, want := range map[string]string{
		`{}`: "report false", `{"routeCheck": ""}`: "report false", `{"routeCheck": "OFF"}`: " false", `{"routeCheck": false}`: " false",
		`{"routecheck": "Report", "events": "true"}`: "report true", `{"routeCheck": "require", "events": false}`: "require false",
	} {
		o := read(t, given)
		if got := fmt.Sprintf("%s %t", string(o.settings.RouteCheck), o.settings.Events); got != want || len(o.errors) != 0 {
			t.Errorf("%s: got %q and %q, want %q", given, got, o.errors, want)
		}
	}
}

func TestEmptyAddressesAreOnlyWarnedOf(t *testing.T) {
	for given, path := range map[string]string{`{"addresses": ""}`: "addresses", `{"addresses": []}`: "addresses", `{"classes": {"a": {"addresses": " , "}}}`: "classes.a.addresses"} {
		o := read(t, given)
		if len(o.errors)+len(o.settings.Options.Classes) != 0 || len(o.warnings) != 1 || !strings.HasPrefix(o.warnings[0], "option "+path+" is empty") {
			t.Errorf("%s: errors %q, warnings %q", given, o.errors, o.warnings)
		}
	}
}

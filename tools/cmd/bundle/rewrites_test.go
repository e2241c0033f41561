package main

import (
	_ "embed"
	"io"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
)

//go:embed testdata/rewrites.txtar
var rewritten string

func TestRewritesKeepWhatTheSourceDoes(t *testing.T) {
	t.Parallel()
	root := fixture.New(t, rewritten)
	source := sourceOf(t, root)
	yaegi, err := interpret([]byte(source), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	interpreted, err := yaegi.Eval("plugin.New()")
	if err != nil {
		t.Fatal(err)
	}
	want := compiled(t, rewritten, "New")
	for way, got := range map[string]string{"compiled": compiled(t, "-- plugin/plugin.go --\n"+source, "New"), "interpreted": interpreted.String()} {
		if got != want {
			t.Errorf("the bundle, %s, gives:\n%s\nwant:\n%s\nfrom:\n%s", way, got, want, source)
		}
	}

	pkgs, err := load(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	made, err := bundle(pkgs, "")
	if err != nil {
		t.Fatal(err)
	}
	moved := map[string]bool{}
	for _, from := range made.origins {
		for _, part := range from.inlined {
			moved[part.name] = true
		}
	}
	for want, names := range map[bool]string{
		true:  "newTill isEven guarded grade built countDown spoil seesChange ordered both describe",
		false: "rare second unreached lookUp deferring closure find factorial twice",
	} {
		for name := range strings.FieldsSeq(names) {
			if moved[name] != want {
				t.Errorf("%s has moved into its caller: %t, want %t", name, moved[name], want)
			}
		}
	}
	for text, want := range map[string]bool{"Depth": true, "Zulu": true, "parent": false, "stock": false, "RFC3339": false, `."fmt"`: true} {
		if strings.Contains(source, text) != want {
			t.Errorf("the bundle has %s: %t, want %t", text, !want, want)
		}
	}
}

func TestAMarkThatCannotBeActedOnIsRefused(t *testing.T) {
	t.Parallel()
	const one = "//bundle:single\ntype one struct{ n int }\nfunc made() *one { return &one{} }\n"
	for want, source := range map[string]string{
		"cannot act on //bundle:singel": "//bundle:singel\ntype one struct{}\n",
		"cannot act on //bundle:apart":  "//bundle:apart\ntype one struct{}\n",
		"make it in a plain statement":  one + "func New() bool { return len(Version) > 9 && made().n > 0 }",
		"undefined: one":                one + "func New() int { return len([]one{{}}) }",
		"cannot have the field f reset": "//bundle:serial\ntype one struct{ f func() }\nfunc New() { _ = &one{} }",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			fixture.WantError(t, run(t.Context(), fixture.New(t, smallest+source), nil, nil, io.Discard), want)
		})
	}
}

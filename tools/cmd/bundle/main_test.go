package main

import (
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

//go:embed testdata/plugin.txtar
var clashing string

const (
	modeAnnotation = "traefik-status-publisher/mode"

	smallest = "-- plugin/version.go --\npackage plugin\nconst Version, leastLimitMi = \"v1.2.3\", 123\nvar optionTable = []struct{ name string; most int }{{name: \"a`\" + Version, most: 2}}\n-- plugin/plugin.go --\npackage plugin\n"
	report   = `ALPHAbeta! 1 7 8 7 1 2 3 taken false 2 4 true named 9 "<h1>{{ .Values.title }}</h1> // not a remark\n\ttabbed, with \"quotes\" and a trailing space \n\n---\n<no value>" "{{ fail \"x\" }} # : ü"`
)

// values has room for maps only, so a list, or any other key, fails to decode.
type values struct {
	Deployment   struct{ PodAnnotations map[string]string }
	Experimental struct {
		Plugins      map[string]struct{ ModuleName, Version string }
		LocalPlugins map[string]struct {
			Type, ModuleName, MountPath string
			Source                      map[string]string
		}
	}
}

func generate(t *testing.T, root repo.Root) values {
	t.Helper()
	if err := run(t.Context(), root, nil, nil, io.Discard); err != nil {
		t.Fatal(err)
	}
	return read(t, root, "inline.values.yaml")
}

func read(t *testing.T, root repo.Root, name string) values {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root.Dir, "examples", "helm", name))
	if err != nil {
		t.Fatal(err)
	}
	var v values
	if err := yaml.UnmarshalStrict(text, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func sourceOf(t *testing.T, root repo.Root) string {
	t.Helper()
	return generate(t, root).Experimental.LocalPlugins["statuspublisher"].Source["plugin.go"]
}

// compiled returns what a function of the entry package gives.
func compiled(t *testing.T, archive, function string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir = fixture.New(t, archive+"-- main.go --\npackage main\nimport \"example.com/demo/plugin\"\nfunc main() { print(plugin."+function+"()) }\n").Dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestTheBundleBehavesLikeItsSource(t *testing.T) {
	root := fixture.New(t, clashing)
	source := sourceOf(t, root)
	yaegi, err := interpret([]byte(source), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	interpreted, err := yaegi.Eval("plugin.Report()")
	if err != nil {
		t.Fatal(err)
	}
	for way, got := range map[string]string{
		"the source, compiled":    compiled(t, clashing, "Report"),
		"the bundle, compiled":    compiled(t, "-- plugin/plugin.go --\n"+source, "Report"),
		"the bundle, interpreted": interpreted.String(),
	} {
		if got != report {
			t.Errorf("%s:\n got %s\nwant %s", way, got, report)
		}
	}

	if !regexp.MustCompile(`\nfunc \w\w?\(\)int{return \w\w?\+\w\w?\+\w\w?}\n`).MatchString(source) {
		t.Errorf("a function is not on one line of its own, with short names and no needless space:\n%s", source)
	}
	for _, unwanted := range []string{"comment", "Unused", "unicode", "boxed", "registry", "<no value>"} {
		if strings.Contains(source, unwanted) {
			t.Errorf("the bundle holds %q", unwanted)
		}
	}
	if !strings.Contains(source, "\nvar now=") {
		t.Error("the entry package's now lost its name")
	}
	if err := run(t.Context(), root, []string{"-check"}, nil, io.Discard); err != nil {
		t.Errorf("a second run gives another file: %v", err)
	}
}

func TestValuesInstallThePluginInline(t *testing.T) {
	v := generate(t, fixture.New(t, smallest))
	if got := v.Deployment.PodAnnotations[modeAnnotation]; !strings.Contains(got, "`"+`[{"most":2,"name":"a\u0060v1.2.3"}]`+"`") || !strings.Contains(got, "$least := mulf 123 ") || !strings.HasSuffix(got, "\n{{ $mode }}") {
		t.Errorf("the template has become:\n%s", got)
	}
	plugin := v.Experimental.LocalPlugins["statuspublisher"]
	if plugin.Type != "inlinePlugin" || plugin.ModuleName != fixture.Module || plugin.MountPath != "/plugins-local/src/"+fixture.Module || len(plugin.Source) != 2 {
		t.Errorf("got %+v", plugin)
	}
	const want = "basePkg: plugin\ndisplayName: Demo\nimport: example.com/demo\nsummary: A plugin to test with.\ntestData:\n  dryRun: true\ntype: provider\n"
	if got := plugin.Source[repo.ManifestFile]; got != want {
		t.Errorf("the manifest is:\n%s\nwant:\n%s", got, want)
	}
}

func TestCatalogValuesNameThisVersionAndHoldTheSameTemplate(t *testing.T) {
	root := fixture.New(t, smallest)
	inline := generate(t, root)
	catalog := read(t, root, "catalog.values.yaml")
	if got := catalog.Experimental.Plugins["statuspublisher"]; got.ModuleName != fixture.Module || got.Version != "v1.2.3" {
		t.Errorf("got %+v", got)
	}
	if got := catalog.Deployment.PodAnnotations[modeAnnotation]; got != inline.Deployment.PodAnnotations[modeAnnotation] {
		t.Errorf("the template has become:\n%s", got)
	}
	fixture.Write(t, filepath.Join(root.Dir, "examples", "helm", "catalog.values.yaml"), "")
	fixture.WantError(t, run(t.Context(), root, []string{"-check"}, nil, io.Discard), "catalog.values.yaml is missing or stale")
}

func TestOnlyAChangeOfCodeMakesTheFileStaleAndRestartsPods(t *testing.T) {
	const annotation = "traefik-status-publisher/source-sha256"
	root := fixture.New(t, smallest)
	check := func() error { return run(t.Context(), root, []string{"-check"}, nil, io.Discard) }
	fixture.WantError(t, check(), "make bundle")
	before := generate(t, root).Deployment.PodAnnotations[annotation]

	fixture.Write(t, filepath.Join(root.Dir, "plugin", "doc.go"), "// Package plugin is documented.\npackage plugin\n")
	if err := check(); err != nil {
		t.Errorf("after a comment: %v", err)
	}
	fixture.Write(t, filepath.Join(root.Dir, "plugin", "kept.go"), "package plugin\nfunc KeptForImporters() {}\n")
	if err := check(); err != nil {
		t.Errorf("after a function that Traefik cannot reach: %v", err)
	}
	fixture.Write(t, filepath.Join(root.Dir, "plugin", "more.go"), "package plugin\nfunc New() {}\n")
	fixture.WantError(t, check(), "stale")
	if after := generate(t, root).Deployment.PodAnnotations[annotation]; after == before {
		t.Errorf("the hash is still %q", after)
	}
}

func TestWhatCannotBeBundledIsRefused(t *testing.T) {
	const importing = smallest + "import _ \"example.com/demo/pkg/a\"\n"
	for want, archive := range map[string]string{
		"must stay under 235929":    smallest + `const New = "` + strings.Repeat("<", sizeLimit/len(`\u003c`)) + `"`,
		"must compile first":        smallest + "var a = b",
		"does not load under Yaegi": smallest + "func New(a int) int { return min(a, 2) }",
		"give it a constant":        strings.Replace(smallest, "most: 2", "most: len([]int{})", 1),
		"a dot import":              smallest + "import . \"errors\"\nvar _ = New",
		"would hide the built-in":   importing + "func len() {}\n-- pkg/a/a.go --\npackage a\nvar A = len(\"\")",
		"take for the later global": importing + "var now = 1\n-- pkg/a/a.go --\npackage a\nvar A = struct{ now int }{now: 1}\nfunc init() { A.now++ }",
	} {
		t.Run(want, func(t *testing.T) {
			root := fixture.New(t, archive)
			fixture.WantError(t, run(t.Context(), root, nil, nil, io.Discard), want)
			if _, err := os.Stat(filepath.Join(root.Dir, "examples")); err == nil {
				t.Error("something was written")
			}
		})
	}
}

func TestCompactingKeepsTokensApart(t *testing.T) {
	const source = `package p

func f(a int, p *int, c chan int, rest ...int) {
	a = a - -a + +a&^a&(^a)/ *p
	if a < -1 || a < <-c {
		f(a, p, c, []int{
			1,
		}...)
	}
	for ; ; a++ {
	}
}
`
	const want = "package p\nfunc f(a int,p*int,c chan int,rest...int){a=a- -a+ +a&^a&(^a)/ *p;if a< -1||a< <-c{f(a,p,c,[]int{1}...)};for;;a++{}}\n"
	if got, err := compact([]byte(source)); err != nil || string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
	fixture.WantError(t, sameProgram([]byte(source), []byte(strings.Replace(want, "}...", "}", 1))), "changed the program")
}

func TestOnlyMethodsThatAreCalledOutrightBecomeFunctions(t *testing.T) {
	source := sourceOf(t, fixture.New(t, smallest+`
type counter struct{ n int }
func (c *counter) add(by int) *counter { c.n += by; return c }
func (c *counter) valued()             { c.n *= 2 }
func (c *counter) deferred()           { c.n++ }
func (c *counter) addressed()          { c.n += 100 }
func (c *counter) all() {
	defer c.deferred()
	double := c.add(1).add(2).valued
	double()
}
func New() int {
	var c counter
	c.addressed()
	(&c).all()
	return c.n
}`))
	for name, want := range map[string]bool{"add": true, "all": true, "valued": false, "deferred": false, "addressed": false} {
		if got := !strings.Contains(source, ")"+name+"("); got != want {
			t.Errorf("%s is a function: %t, want %t", name, got, want)
		}
	}
	yaegi, err := interpret([]byte(source), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := yaegi.Eval("plugin.New()"); err != nil || got.Int() != 207 {
		t.Errorf("got %v and %v, want 207", got, err)
	}
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
)

const rules = `package rules

func Size(n int) string {
	if n < 0 {
		return "negative"
	}
	switch {
	case n >= 100:
		return "large"
	case n == 7:
		return "lucky"
	}
	switch n {
	case 1:
		return "one"
	}
	return "small"
}
`

const module = "-- pkg/rules/rules.go --\n" + rules + `
-- pkg/rules/rules_test.go --
package rules

import "testing"

func TestNegative(t *testing.T) {
	if Size(-1) != "negative" {
		t.Fail()
	}
}
-- pkg/user/user_test.go --
package user

import (
	"testing"

	"example.com/demo/pkg/rules"
)

func TestLarge(t *testing.T) {
	if rules.Size(200) != "large" {
		t.Fail()
	}
}
`

const luckyTest = `package rules

import "testing"

func TestLucky(t *testing.T) {
	if Size(7) != "lucky" {
		t.Fail()
	}
}
`

func TestAGuardWithoutATestSurvivesUntilItHasOne(t *testing.T) {
	root := fixture.New(t, module)
	args := []string{"-also", "pkg/user", "pkg/rules"}
	var out strings.Builder
	fixture.WantError(t, run(t.Context(), root, args, &out), "a mutant survives")
	want := "pkg/rules/rules.go:10: survives: false in place of n == 7\n5 mutants: 2 caught in their own package, 2 in another, 1 survive\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
	if text, _ := os.ReadFile(filepath.Join(root.Dir, "pkg/rules/rules.go")); strings.TrimSpace(string(text)) != strings.TrimSpace(rules) {
		t.Errorf("the source has changed:\n%s", text)
	}

	fixture.Write(t, filepath.Join(root.Dir, "pkg/rules/lucky_test.go"), luckyTest)
	if err := run(t.Context(), root, args, &out); err != nil {
		t.Errorf("%v\n%s", err, out.String())
	}
}

func TestNothingPassesForCaughtThatWasNotTested(t *testing.T) {
	for want, c := range map[string]struct{ files, args string }{
		"no package is named":   {"", ""},
		"has no guard to break": {"", "pkg/absent"},
		"has no tests":          {"-- pkg/bare/rules.go --\n" + rules, "pkg/bare"},
		"cannot compile":        {"-- pkg/rules/bad_test.go --\npackage rules\n\nvar _ = missing\n", "pkg/rules"},
		"fail with no mutant":   {"-- pkg/rules/lucky_test.go --\n" + strings.Replace(luckyTest, "7", "8", 1), "pkg/rules"},
	} {
		t.Run(want, func(t *testing.T) {
			fixture.WantError(t, run(t.Context(), fixture.New(t, module+c.files), strings.Fields(c.args), &strings.Builder{}), want)
		})
	}
}

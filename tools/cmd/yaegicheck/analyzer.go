package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

var analyzer = &analysis.Analyzer{
	Name:     "yaegicheck",
	Doc:      "reject code that Traefik's interpreter fails to load or runs wrongly",
	Requires: []*analysis.Analyzer{inspect.Analyzer, graphAnalyzer},
	Run:      analyze,
}

// rules are in order of precedence: a position keeps its first finding.
var rules = []func(*check){
	imports, librarySymbols, newerMembers, newerBuiltins, newerRanges, inferredGenerics, buildLines, newFiles,
	goStatements, timersInLoops, changingReceivers, sharedSelects,
	selectBreaks, selectCases, receives,
	deferredClosures, deferredInLiterals, deferredArguments, deferredPanics, recoveredValues,
	unnamedParameters, namedResults, staleCommaOK, mapStores, replacedStructs, literalsAmongValues, recursiveKeys, loopVariables, appends, switches, globalOrder,
	ownErrors, libraryFields, methodsInAny, typeSwitches, interfaceComparisons, jsonStructs, jsonMethods,
	closuresInEndlessLoops, respawns, patterns,
}

// check is one package under examination.
type check struct {
	source
	graph    *graph
	findings map[token.Pos]string
}

func analyze(pass *analysis.Pass) (any, error) {
	c := &check{source: newSource(pass), graph: pass.ResultOf[graphAnalyzer].(*graph), findings: map[token.Pos]string{}}
	for _, rule := range rules {
		rule(c)
	}
	for _, file := range c.files {
		c.applyIgnores(file.Node().(*ast.File))
	}
	for _, pos := range slices.Sorted(maps.Keys(c.findings)) {
		pass.Report(analysis.Diagnostic{Pos: pos, Message: c.findings[pos]})
	}
	return nil, nil
}

func (c *check) report(pos token.Pos, format string, args ...any) {
	if _, taken := c.findings[pos]; !taken {
		c.findings[pos] = fmt.Sprintf(format, args...)
	}
}

func (c *check) applyIgnores(file *ast.File) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			reason, ok := strings.CutPrefix(comment.Text, "//yaegicheck:ignore")
			if !ok {
				continue
			}
			if strings.TrimSpace(reason) == "" {
				c.report(comment.Pos(), "this comment needs a reason; say why the finding is harmless")
				continue
			}
			at, before := c.pass.Fset.Position(comment.Pos()), len(c.findings)
			maps.DeleteFunc(c.findings, func(pos token.Pos, _ string) bool {
				found := c.pass.Fset.Position(pos)
				return found.Filename == at.Filename && (found.Line == at.Line || found.Line == at.Line+1)
			})
			if len(c.findings) == before {
				c.report(comment.Pos(), "this comment silences nothing; remove it")
			}
		}
	}
}

// source is a package's non-test code, with the questions that rules ask of it.
type source struct {
	*types.Info
	pass  *analysis.Pass
	files []inspector.Cursor
	uses  map[types.Object][]inspector.Cursor
}

func newSource(pass *analysis.Pass) source {
	s := source{Info: pass.TypesInfo, pass: pass, uses: map[types.Object][]inspector.Cursor{}}
	for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
		if !inTest(pass, file.Node().Pos()) {
			s.files = append(s.files, file)
		}
	}
	for at, id := range all[*ast.Ident](s.files...) {
		if object := s.Uses[id]; object != nil {
			s.uses[object] = append(s.uses[object], at)
		}
	}
	return s
}

// inTest also covers the main package that go test generates.
func inTest(pass *analysis.Pass, pos token.Pos) bool {
	return strings.HasSuffix(pass.Fset.File(pos).Name(), "_test.go") || strings.HasSuffix(pass.Pkg.Path(), ".test")
}

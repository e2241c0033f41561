package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// entryPackage is the folder and name of the package that Traefik calls. The bundle takes its name, and keeps the names in it.
const entryPackage = "plugin"

// rewrites make the one file cost Traefik less. It keeps about 470 bytes for each node of syntax, and each
// call allocates anew for every expression in its function. The types are checked again after each rewrite.
var rewrites = []func(*program) error{
	prune, dissolveSingles, methodsToFunctions, foldConstants, prune,
	distinguishLocals, inlineFunctions, dropNoise, prune, inlineFunctions, dropNoise,
	mergeFields, shortenFields, shortenGlobals, dotImports, aliasTypes, groupDeclarations, shortenGlobals, shortenLocals,
}

// bundle returns the entry package and the module's packages below it as one compact file. It leaves out the rewrite of that name.
func bundle(pkgs []*packages.Package, without string) (*bundled, error) {
	names, err := chooseNames(pkgs)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "package %s\nimport (\n%s)\n", entryPackage, names.importLines())
	origins := []*origin{{}}
	for i, pkg := range pkgs {
		marks, err := marksOf(pkg)
		if err != nil {
			return nil, err
		}
		for _, file := range pkg.Syntax {
			names.apply(pkg, file)
			ast.Inspect(file, simplify)
		}
		decls := arrange(pkg)
		if i < len(pkgs)-1 {
			decls = runInitsEarly(decls, names)
		}
		for _, decl := range decls {
			if err := printer.Fprint(&text, pkg.Fset, decl); err != nil {
				return nil, err
			}
			text.WriteByte('\n')
			origins = append(origins, originOf(pkg, decl))
			origins[len(origins)-1].mark = marks[decl]
		}
	}
	p, err := (&program{libraries: librariesOf(pkgs), entry: pkgs[len(pkgs)-1].Types}).compile(text.Bytes(), origins)
	if err != nil {
		return nil, fmt.Errorf("%w; look for an unexported field or method that two packages share", err)
	}
	for _, rewrite := range rewrites {
		if nameOf(rewrite) == without {
			continue
		}
		if p, err = p.after(rewrite); err != nil {
			return nil, err
		}
	}
	source, err := compact(p.text())
	return &bundled{source: source, decls: p.file.Decls, origins: p.origins}, errors.Join(err, p.verify())
}

// marksOf returns the lines of comments that speak to the bundler, by their declarations.
func marksOf(pkg *packages.Package) (map[ast.Decl]string, error) {
	marks := map[ast.Decl]string{}
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			for _, line := range group.List {
				if !strings.HasPrefix(line.Text, "//bundle:") {
					continue
				}
				i := slices.IndexFunc(file.Decls, func(decl ast.Decl) bool { return takes(decl, group, line.Text) })
				if i < 0 {
					return nil, fmt.Errorf("%s: the bundler cannot act on %s here; write %s above a function, or %s or %s above a struct type", pkg.Fset.Position(line.Pos()), line.Text, apart, single, serial)
				}
				marks[file.Decls[i]] = line.Text
			}
		}
	}
	return marks, nil
}

// takes reports whether a comment is that of a declaration, and has a mark for its kind.
func takes(decl ast.Decl, comment *ast.CommentGroup, mark string) bool {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return fn.Doc == comment && mark == apart
	}
	group := decl.(*ast.GenDecl)
	return group.Doc == comment && (mark == single || mark == serial) && group.Tok == token.TYPE && len(group.Specs) == 1 && is[*ast.StructType](group.Specs[0].(*ast.TypeSpec).Type)
}

// load lists the packages in an order in which they can be initialised, so the entry package is last.
func load(ctx context.Context, root repo.Root) ([]*packages.Package, error) {
	entry, err := root.Load(ctx, packages.LoadAllSyntax|packages.NeedModule, "./"+entryPackage)
	if err != nil {
		return nil, err
	}
	var pkgs []*packages.Package
	for pkg := range packages.Postorder(entry) {
		if strings.HasPrefix(pkg.PkgPath+"/", root.Module+"/") {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs, nil
}

// simplify drops comments and makes every literal safe in a YAML block that Helm renders.
func simplify(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		n.Doc = nil
	case *ast.GenDecl:
		n.Doc = nil
	case *ast.Field:
		n.Doc, n.Comment = nil, nil
	case *ast.ValueSpec:
		n.Doc, n.Comment = nil, nil
	case *ast.TypeSpec:
		n.Doc, n.Comment = nil, nil
	case *ast.BasicLit:
		n.Value = oneLine(n)
	}
	return true
}

// oneLine escapes line breaks, the characters that YAML refuses, and the phrase that Helm deletes from all it renders.
func oneLine(literal *ast.BasicLit) string {
	const deletedByHelm = "<no value>"
	if !strings.Contains(literal.Value, deletedByHelm) && !strings.ContainsFunc(literal.Value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return literal.Value
	}
	value, _ := strconv.Unquote(literal.Value)
	if literal.Kind == token.CHAR {
		return strconv.QuoteRune([]rune(value)[0])
	}
	return strings.ReplaceAll(strconv.Quote(value), deletedByHelm, `\x3c`+deletedByHelm[1:])
}

// arrange lists a package's declarations: types and constants, variables, then functions. Yaegi sets
// variables from the top down, blind to what functions read, so they are put in the order that Go would use.
func arrange(pkg *packages.Package) []ast.Decl {
	var decls, funcs []ast.Decl
	var vars []ast.Spec
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			switch group, ok := decl.(*ast.GenDecl); {
			case !ok:
				funcs = append(funcs, decl)
			case group.Tok == token.VAR:
				vars = append(vars, oneValueEach(group.Specs)...)
			case group.Tok != token.IMPORT:
				decls = append(decls, decl)
			}
		}
	}
	rank := func(spec ast.Spec) int {
		first := pkg.TypesInfo.Defs[spec.(*ast.ValueSpec).Names[0]]
		return slices.IndexFunc(pkg.TypesInfo.InitOrder, func(step *types.Initializer) bool { return step.Lhs[0] == first })
	}
	slices.SortStableFunc(vars, func(a, b ast.Spec) int { return rank(a) - rank(b) })
	for _, spec := range vars {
		decls = append(decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}})
	}
	return append(decls, funcs...)
}

// oneValueEach splits var a, b = x, y, whose halves Go may initialise at different times.
func oneValueEach(specs []ast.Spec) []ast.Spec {
	var split []ast.Spec
	for _, spec := range specs {
		whole := spec.(*ast.ValueSpec)
		if len(whole.Values) < 2 {
			split = append(split, whole)
			continue
		}
		for i := range whole.Values {
			split = append(split, &ast.ValueSpec{Names: whole.Names[i : i+1], Type: whole.Type, Values: whole.Values[i : i+1]})
		}
	}
	return split
}

// runInitsEarly calls each init function from a variable's initialiser. Left as it is, it would run
// after the variables of the packages that import it.
func runInitsEarly(decls []ast.Decl, names *naming) []ast.Decl {
	for _, decl := range decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
			fn.Name.Name = names.fresh("init")
			// The printer writes an identifier as it is, and the whole file is parsed again later.
			call := ast.NewIdent(fmt.Sprintf("func() bool { %s(); return true }()", fn.Name.Name))
			done := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent(names.fresh("initDone"))}, Values: []ast.Expr{call}}
			decls = append(decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{done}})
		}
	}
	return decls
}

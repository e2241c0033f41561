package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// The rewrites in this file say the same thing in fewer nodes.

// dropNoise takes out parentheses, which the printer writes again where they are needed,
// assignments of a call to nothing, and a return that ends a function anyway.
func dropNoise(p *program) error {
	var around []ast.Node
	astutil.Apply(p.file, func(at *astutil.Cursor) bool {
		around = append(around, at.Node())
		return true
	}, func(at *astutil.Cursor) bool {
		around = around[:len(around)-1]
		switch node := at.Node().(type) {
		case *ast.ParenExpr:
			// The printer does not know that a literal needs them in the head of a statement, nor what a star needs.
			if (!contains(node, is[*ast.CompositeLit]) || !inHead(around)) && !is[*ast.StarExpr](at.Parent()) {
				at.Replace(node.X)
			}
		case *ast.AssignStmt:
			call, ok := node.Rhs[0].(*ast.CallExpr)
			if ok && len(node.Rhs) == 1 && p.info.Types[call.Fun].IsValue() && !slices.ContainsFunc(node.Lhs, func(e ast.Expr) bool { return types.ExprString(e) != "_" }) {
				at.Replace(&ast.ExprStmt{X: call})
			}
		case *ast.FuncDecl:
			if last := len(node.Body.List) - 1; last >= 0 && node.Type.Results == nil && is[*ast.ReturnStmt](node.Body.List[last]) {
				node.Body.List = node.Body.List[:last]
			}
		}
		return true
	})
	return nil
}

// inHead reports whether the last of some nested nodes stands between a keyword and its block.
func inHead(around []ast.Node) bool {
	for _, node := range slices.Backward(around) {
		switch node.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			return true
		}
	}
	return false
}

// dotImports imports the most used libraries with a dot, as far as their names clash with nothing.
func dotImports(p *program) error {
	uses, taken := p.uses(), map[string]bool{}
	for _, name := range p.pkg.Scope().Names() {
		taken[name] = true
	}
	specs := slices.Clone(p.file.Imports)
	slices.SortStableFunc(specs, func(a, b *ast.ImportSpec) int { return uses[p.info.PkgNameOf(b)] - uses[p.info.PkgNameOf(a)] })
	for _, spec := range specs {
		taken[p.info.PkgNameOf(spec).Name()] = true
	}
	// Yaegi mistypes an untyped constant that comes by a dot.
	untyped := map[*types.Package]bool{}
	for object := range uses {
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			untyped[object.Pkg()] = true
		}
	}
	dotted := map[types.Object]bool{}
	for _, spec := range specs {
		name := p.info.PkgNameOf(spec)
		exported := slices.DeleteFunc(name.Imported().Scope().Names(), func(name string) bool { return !token.IsExported(name) })
		// Each name that comes into scope costs about as much as a node, and each use saves two.
		if 2*uses[name] <= len(exported) || untyped[name.Imported()] || slices.ContainsFunc(exported, func(name string) bool { return taken[name] }) {
			continue
		}
		for _, name := range exported {
			taken[name] = true
		}
		dotted[name], spec.Name = true, ast.NewIdent(".")
	}
	astutil.Apply(p.file, nil, func(at *astutil.Cursor) bool {
		if selector, ok := at.Node().(*ast.SelectorExpr); ok && dotted[p.objectOf(selector.X)] {
			at.Replace(selector.Sel)
		}
		return true
	})
	return nil
}

// aliasTypes gives a name to each type that is spelled out often. Yaegi mistypes declarations
// that refer to each other, so those of types stay as they are unless the part is a library's.
func aliasTypes(p *program) error {
	spelled, own := map[string][]ast.Expr{}, map[string]bool{}
	ast.PreorderStack(p.file, nil, func(node ast.Node, around []ast.Node) bool {
		e, ok := node.(ast.Expr)
		if !ok || !p.info.Types[e].IsType() || (!is[*ast.StarExpr](e) && !is[*ast.ArrayType](e) && !is[*ast.MapType](e) && !is[*ast.SelectorExpr](e)) {
			return true
		}
		parent := around[len(around)-1]
		if is[*ast.TypeSpec](parent) || (is[*ast.CompositeLit](parent) && inHead(around)) {
			return false
		}
		if fn, _ := around[1].(*ast.FuncDecl); (fn != nil && (around[2] == fn.Recv || fn.Type.TypeParams != nil)) || contains(e, is[*ast.FieldList]) || contains(e, is[*ast.Ellipsis]) {
			return false
		}
		text, local := types.ExprString(e), false
		for node := range ast.Preorder(e) {
			if id, ok := node.(*ast.Ident); ok && p.info.Uses[id].Pkg() == p.pkg && !is[*ast.SelectorExpr](e) {
				_, imported := p.info.Uses[id].(*types.PkgName)
				own[text] = own[text] || !imported
				local = local || (!imported && p.info.Uses[id].Parent() != p.pkg.Scope())
			}
		}
		if !local && (!own[text] || !slices.ContainsFunc(around, is[*ast.TypeSpec])) {
			spelled[text] = append(spelled[text], e)
		}
		return false
	})

	names, groups := map[ast.Node]string{}, map[bool]*ast.GenDecl{false: {Tok: token.TYPE}, true: {Tok: token.TYPE}}
	for i, text := range slices.Sorted(maps.Keys(spelled)) {
		all := spelled[text]
		if nodes := size(all[0]); len(all)*(nodes-1) > nodes+2 {
			name := "alias_" + strconv.Itoa(i)
			for _, e := range all {
				names[e] = name
			}
			groups[own[text]].Specs = append(groups[own[text]].Specs, &ast.TypeSpec{Name: ast.NewIdent(name), Assign: 1, Type: all[0]})
		}
	}
	astutil.Apply(p.file, func(at *astutil.Cursor) bool {
		if name := names[at.Node()]; name != "" {
			at.Replace(ast.NewIdent(name))
			return false
		}
		return true
	}, nil)
	for isOwn, group := range groups {
		if len(group.Specs) > 0 {
			p.origins[group] = &origin{}
			p.file.Decls = append(p.file.Decls, group)
			p.origins[group].early = !isOwn
		}
	}
	return nil
}

// groupDeclarations puts imports, constants, types, variables and functions in that order, and gives those of one package one keyword.
func groupDeclarations(p *program) error {
	rank := func(decl ast.Decl) int {
		group, ok := decl.(*ast.GenDecl)
		switch {
		case !ok:
			return 5
		case group.Tok == token.IMPORT:
			return 0
		case p.origins[decl].early:
			return 1
		}
		return 2 + slices.Index([]token.Token{token.TYPE, token.CONST, token.VAR}, group.Tok)
	}
	slices.SortStableFunc(p.file.Decls, func(a, b ast.Decl) int { return cmp.Compare(rank(a), rank(b)) })
	for i := len(p.file.Decls) - 1; i > 0; i-- {
		a, _ := p.file.Decls[i-1].(*ast.GenDecl)
		b, _ := p.file.Decls[i].(*ast.GenDecl)
		if a != nil && b != nil && a.Tok == b.Tok && p.origins[a].folder == p.origins[b].folder && joins(a, p.info) && joins(b, p.info) {
			a.Specs = append(a.Specs, b.Specs...)
			p.file.Decls = slices.Delete(p.file.Decls, i, i+1)
		}
	}
	for _, decl := range p.file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			group.Specs = mergeVariables(group.Specs)
		}
	}
	return nil
}

// joins reports whether a declaration can share its keyword. A function in one needs a line of its own, to be traced.
func joins(group *ast.GenDecl, info *types.Info) bool {
	return !countsOnOrder(group, info) && !contains(group, is[*ast.FuncLit])
}

// mergeVariables names a type once for all variables that start as its zero.
func mergeVariables(specs []ast.Spec) []ast.Spec {
	first := map[string]*ast.ValueSpec{}
	return slices.DeleteFunc(specs, func(each ast.Spec) bool {
		spec := each.(*ast.ValueSpec)
		if len(spec.Values) > 0 {
			return false
		}
		if earlier := first[types.ExprString(spec.Type)]; earlier != nil {
			earlier.Names = append(earlier.Names, spec.Names...)
			return true
		}
		first[types.ExprString(spec.Type)] = spec
		return false
	})
}

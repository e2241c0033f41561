package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// privateStructs returns the named struct types whose fields no library can see. Reflection
// sees those of the entry package's exported types, and of all that is put into an interface.
func (p *program) privateStructs() map[*types.Struct]*ast.StructType {
	seen := map[types.Type]bool{}
	var expose func(types.Type)
	expose = func(t types.Type) {
		if t == nil || seen[t.Underlying()] {
			return
		}
		seen[t.Underlying()] = true
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				expose(field.Type())
			}
		case *types.Map:
			expose(t.Key())
			expose(t.Elem())
		case interface{ Elem() types.Type }:
			expose(t.Elem())
		}
	}
	for _, name := range p.entry.Scope().Names() {
		if object, ok := p.pkg.Scope().Lookup(name).(*types.TypeName); ok && object.Exported() {
			expose(object.Type())
		}
	}
	p.conversions(func(value ast.Expr, to types.Type) {
		if to != nil && types.IsInterface(to) {
			expose(p.info.TypeOf(value))
		}
	})

	private := map[*types.Struct]*ast.StructType{}
	for node := range ast.Preorder(p.file) {
		if spec, ok := node.(*ast.TypeSpec); ok && is[*ast.StructType](spec.Type) {
			fields := p.info.TypeOf(spec.Type).(*types.Struct)
			if !seen[fields] && !slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded) {
				private[fields] = spec.Type.(*ast.StructType)
			}
		}
	}
	return private
}

// conversions visits each value with the type that its place has. The arguments of
// some functions are left out, since those mind neither the names of fields nor their order.
func (p *program) conversions(visit func(value ast.Expr, to types.Type)) {
	ast.PreorderStack(p.file, nil, func(node ast.Node, around []ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			if fn := typeutil.StaticCallee(p.info, node); fn != nil && slices.Contains([]string{"reflect.DeepEqual", "sort.Slice", "sort.SliceStable"}, fn.FullName()) {
				break
			}
			for i, argument := range node.Args {
				visit(argument, parameterType(p.info.TypeOf(node.Fun), i))
			}
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				visit(value, p.info.TypeOf(node.Lhs[i]))
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				visit(value, p.info.TypeOf(node.Names[i]))
			}
		case *ast.SendStmt:
			visit(node.Value, p.info.TypeOf(node.Chan).Underlying().(*types.Chan).Elem())
		case *ast.CompositeLit:
			for i, element := range node.Elts {
				p.visitElement(p.info.TypeOf(node), i, element, visit)
			}
		case *ast.ReturnStmt:
			for i, value := range node.Results {
				visit(value, p.resultsOf(around).At(i).Type())
			}
		}
		return true
	})
}

// parameterType takes a type that is no function's for that of a conversion.
func parameterType(called types.Type, i int) types.Type {
	signature, ok := called.Underlying().(*types.Signature)
	if !ok {
		return called
	}
	last := signature.Params().Len() - 1
	t := signature.Params().At(min(i, last)).Type()
	if list, ok := t.(*types.Slice); ok && signature.Variadic() && i >= last {
		return list.Elem()
	}
	return t
}

func (p *program) visitElement(whole types.Type, i int, element ast.Expr, visit func(ast.Expr, types.Type)) {
	if pointer, ok := whole.Underlying().(*types.Pointer); ok {
		whole = pointer.Elem()
	}
	pair, keyed := element.(*ast.KeyValueExpr)
	if keyed {
		element = pair.Value
	}
	switch whole := whole.Underlying().(type) {
	case *types.Struct:
		if keyed {
			visit(element, p.objectOf(pair.Key).Type())
		} else {
			visit(element, whole.Field(i).Type())
		}
	case interface{ Elem() types.Type }:
		visit(element, whole.Elem())
	}
}

// resultsOf returns those of the innermost function among some nodes.
func (p *program) resultsOf(around []ast.Node) *types.Tuple {
	for _, node := range slices.Backward(around) {
		switch fn := node.(type) {
		case *ast.FuncLit:
			return p.info.TypeOf(fn).(*types.Signature).Results()
		case *ast.FuncDecl:
			return p.info.Defs[fn.Name].(*types.Func).Signature().Results()
		}
	}
	return nil
}

func (p *program) structOf(literal *ast.CompositeLit) *types.Struct {
	t := p.info.TypeOf(literal).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	fields, _ := t.(*types.Struct)
	return fields
}

// mergeFields names a type once for all the fields or parameters that stand together with it,
// and in a private struct brings those together, the widest first.
func mergeFields(p *program) error {
	private := p.privateStructs()
	for node := range ast.Preorder(p.file) {
		if literal, ok := node.(*ast.CompositeLit); ok && len(literal.Elts) > 0 && !is[*ast.KeyValueExpr](literal.Elts[0]) {
			delete(private, p.structOf(literal))
		}
	}
	sizes := types.SizesFor("gc", "amd64")
	for _, declared := range private {
		slices.SortStableFunc(declared.Fields.List, func(a, b *ast.Field) int {
			wider := sizes.Alignof(p.info.TypeOf(b.Type)) - sizes.Alignof(p.info.TypeOf(a.Type))
			return cmp.Or(int(wider), cmp.Compare(types.ExprString(a.Type), types.ExprString(b.Type)))
		})
	}
	for node := range ast.Preorder(p.file) {
		if list, ok := node.(*ast.FieldList); ok {
			for i := len(list.List) - 1; i > 0; i-- {
				a, b := list.List[i-1], list.List[i]
				if len(a.Names) > 0 && len(b.Names) > 0 && a.Tag == nil && b.Tag == nil && !is[*ast.Ellipsis](b.Type) && !is[*ast.FuncType](b.Type) && types.Identical(p.info.TypeOf(a.Type), p.info.TypeOf(b.Type)) {
					a.Names = append(a.Names, b.Names...)
					list.List = slices.Delete(list.List, i, i+1)
				}
			}
		}
	}
	return nil
}

// shortenFields gives those of private structs short names. Yaegi spells out all fields
// in the name of a struct, and of each type that holds one, and keeps those names.
func shortenFields(p *program) error {
	short := map[types.Object]string{}
	for fields := range p.privateStructs() {
		for i := range fields.NumFields() {
			short[fields.Field(i)] = localName(i)
		}
	}
	for node := range ast.Preorder(p.file) {
		if id, ok := node.(*ast.Ident); ok && short[p.info.ObjectOf(id)] != "" {
			id.Name = short[p.info.ObjectOf(id)]
		}
	}
	return nil
}

package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// The marks of a struct type that is used only through pointers. Traefik gives each plugin an interpreter
// of its own and calls New once, so the fields of such a type can be globals.
const (
	// single says that a process makes one.
	single = "//bundle:single"
	// serial says that each is done with before the next is made.
	serial = "//bundle:serial"
)

// dissolver does away with the marked types: fields become globals, methods become
// functions, and every pointer to one goes, wherever it is passed or kept.
type dissolver struct {
	*program
	marked map[types.Type]*origin
	// compared has the types whose pointers are compared with nil. A global says whether one has been made.
	compared map[types.Type]bool
	err      error
}

func dissolveSingles(p *program) error {
	d := &dissolver{program: p, marked: map[types.Type]*origin{}, compared: map[types.Type]bool{}}
	for decl, from := range p.origins {
		if from.mark == single || from.mark == serial {
			d.marked[p.info.Defs[decl.(*ast.GenDecl).Specs[0].(*ast.TypeSpec).Name].Type()] = from
		}
	}
	for node := range ast.Preorder(p.file) {
		if test, ok := node.(*ast.BinaryExpr); ok {
			d.compared[d.pointee(p.info.TypeOf(test.X))] = true
		}
	}
	astutil.Apply(p.file, nil, d.hoist)
	for _, decl := range p.file.Decls {
		d.rewrite(decl)
		if group, ok := decl.(*ast.GenDecl); ok && p.origins[decl].mark != "" {
			d.declareFields(group)
		}
	}
	return d.err
}

// pointee returns the marked type that t points to, or nil.
func (d *dissolver) pointee(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok && d.marked[pointer.Elem()] != nil {
		return pointer.Elem()
	}
	return nil
}

func member(owner types.Type, name string) *ast.Ident {
	return ast.NewIdent(owner.(*types.Named).Obj().Name() + "_" + name)
}

// standIn returns a name that counts as having the type of an expression.
func (d *dissolver) standIn(id *ast.Ident, e ast.Expr) *ast.Ident {
	d.info.Types[id] = d.info.Types[e]
	return id
}

// hoist takes what makes such a pointer out of a plain statement, and puts it in front.
func (d *dissolver) hoist(statement *astutil.Cursor) bool {
	node := statement.Node()
	if statement.Index() < 0 || (!is[*ast.AssignStmt](node) && !is[*ast.ExprStmt](node) && !is[*ast.ReturnStmt](node)) {
		return true
	}
	unconditional := func(at *astutil.Cursor) bool {
		logic, ok := at.Node().(*ast.BinaryExpr)
		return !is[*ast.FuncLit](at.Node()) && (!ok || (logic.Op != token.LAND && logic.Op != token.LOR))
	}
	astutil.Apply(node, unconditional, func(at *astutil.Cursor) bool {
		e, ok := at.Node().(ast.Expr)
		if !ok || d.pointee(d.info.TypeOf(e)) == nil || is[*ast.ExprStmt](at.Parent()) {
			return true
		}
		switch e := e.(type) {
		case *ast.CallExpr:
			statement.InsertBefore(&ast.ExprStmt{X: e})
		case *ast.UnaryExpr:
			for _, step := range d.construct(e.X.(*ast.CompositeLit)) {
				statement.InsertBefore(step)
			}
		default:
			return true
		}
		at.Replace(d.standIn(ast.NewIdent("_"), e))
		return true
	})
	return true
}

// construct returns the assignments that take the place of a literal.
func (d *dissolver) construct(literal *ast.CompositeLit) []ast.Stmt {
	owner, given := d.info.TypeOf(literal), map[types.Object]bool{}
	var steps []ast.Stmt
	for _, element := range literal.Elts {
		pair := element.(*ast.KeyValueExpr)
		field := d.objectOf(pair.Key)
		given[field] = true
		steps = append(steps, assign(d.standIn(member(owner, field.Name()), pair.Value), token.ASSIGN, pair.Value))
	}
	for field := range owner.Underlying().(*types.Struct).Fields() {
		if d.marked[owner].mark != serial || given[field] || d.pointee(field.Type()) != nil {
			continue
		}
		if zero(field.Type()) == nil {
			d.err = errors.Join(d.err, fmt.Errorf("%s: a type marked %s cannot have the field %s reset; set it in the literal", d.marked[owner].place, serial, field.Name()))
			continue
		}
		steps = append(steps, assign(member(owner, field.Name()), token.ASSIGN, zero(field.Type())))
	}
	if d.compared[owner] {
		steps = append(steps, assign(member(owner, "_made"), token.ASSIGN, ast.NewIdent("true")))
	}
	return steps
}

// without returns the expressions but those that are such pointers, given the type of each.
func (d *dissolver) without(list []ast.Expr, typeAt func(i int) types.Type) []ast.Expr {
	var kept []ast.Expr
	for i, e := range list {
		if !d.drops(e, typeAt(i)) {
			kept = append(kept, e)
		}
	}
	return kept
}

// drops reports whether an expression of that type goes. That must not take an effect with it.
func (d *dissolver) drops(e ast.Expr, t types.Type) bool {
	owner := d.pointee(t)
	if owner != nil && (contains(e, d.isCall) || contains(e, is[*ast.CompositeLit])) {
		d.err = errors.Join(d.err, fmt.Errorf("%s: a type marked %s is made in %s; make it in a plain statement", d.marked[owner].place, d.marked[owner].mark, types.ExprString(e)))
	}
	return owner != nil
}

func (d *dissolver) rewrite(decl ast.Decl) {
	var results []*types.Tuple // of the functions around the cursor
	astutil.Apply(decl, func(at *astutil.Cursor) bool {
		switch node := at.Node().(type) {
		case *ast.FuncDecl:
			signature := d.info.Defs[node.Name].(*types.Func).Signature()
			results = append(results, signature.Results())
			if node.Recv != nil && d.pointee(signature.Recv().Type()) != nil {
				node.Recv, node.Name = nil, member(d.pointee(signature.Recv().Type()), node.Name.Name)
			}
		case *ast.FuncLit:
			results = append(results, d.info.TypeOf(node).(*types.Signature).Results())
		}
		return true
	}, func(at *astutil.Cursor) bool {
		switch node := at.Node().(type) {
		case *ast.FuncLit:
			results = results[:len(results)-1]
		case *ast.FieldList:
			node.List = slices.DeleteFunc(node.List, func(field *ast.Field) bool { return d.pointee(d.info.TypeOf(field.Type)) != nil })
		case *ast.SelectorExpr:
			if t := d.info.TypeOf(node.X); d.drops(node.X, t) {
				at.Replace(d.standIn(member(d.pointee(t), node.Sel.Name), node))
			}
		case *ast.BinaryExpr:
			if t := d.info.TypeOf(node.X); d.drops(node.X, t) {
				var made ast.Expr = member(d.pointee(t), "_made")
				if node.Op == token.EQL {
					made = &ast.UnaryExpr{Op: token.NOT, X: made}
				}
				at.Replace(made)
			}
		case *ast.KeyValueExpr:
			if field, ok := d.objectOf(node.Key).(*types.Var); ok && field.IsField() && d.drops(node.Value, field.Type()) {
				at.Delete()
			}
		case *ast.CallExpr:
			if signature, ok := d.info.TypeOf(node.Fun).(*types.Signature); ok && len(node.Args) >= signature.Params().Len() {
				node.Args = d.without(node.Args, func(i int) types.Type { return signature.Params().At(min(i, signature.Params().Len()-1)).Type() })
			}
		case *ast.ReturnStmt:
			if own := results[len(results)-1]; len(node.Results) == own.Len() {
				node.Results = d.without(node.Results, func(i int) types.Type { return own.At(i).Type() })
			}
		case *ast.AssignStmt:
			d.rewriteAssignment(at, node)
		case *ast.DeclStmt:
			if spec, ok := node.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec); ok && spec.Values == nil && d.pointee(d.info.TypeOf(spec.Type)) != nil {
				at.Delete()
			}
		}
		return true
	})
}

func (d *dissolver) rewriteAssignment(at *astutil.Cursor, node *ast.AssignStmt) {
	values := node.Rhs
	typeAt := func(i int) types.Type { return d.info.TypeOf(values[i]) }
	if len(node.Lhs) == len(values) {
		node.Rhs = d.without(values, typeAt)
	} else {
		typeAt = func(i int) types.Type { return d.info.TypeOf(values[0]).(*types.Tuple).At(i).Type() }
	}
	if node.Lhs = d.without(node.Lhs, typeAt); len(node.Lhs) == 0 && at.Index() >= 0 {
		at.Delete()
	} else if len(node.Lhs) == 0 {
		// It stands before the condition of an if, a for or a switch.
		at.Replace(&ast.EmptyStmt{Implicit: true})
	}
}

// declareFields turns the declaration of a marked type into that of its globals.
func (d *dissolver) declareFields(group *ast.GenDecl) {
	spec := group.Specs[0].(*ast.TypeSpec)
	owner := d.info.Defs[spec.Name].Type()
	group.Tok, group.Specs = token.VAR, nil
	for _, field := range spec.Type.(*ast.StructType).Fields.List {
		globals := &ast.ValueSpec{Type: field.Type}
		for _, name := range field.Names {
			globals.Names = append(globals.Names, member(owner, name.Name))
		}
		group.Specs = append(group.Specs, globals)
	}
	// Unless something asks for it, this is pruned.
	group.Specs = append(group.Specs, &ast.ValueSpec{Names: []*ast.Ident{member(owner, "_made")}, Type: ast.NewIdent("bool")})
}

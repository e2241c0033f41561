package main

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/types"

	"golang.org/x/tools/go/packages"
)

// shorten gives local variables names of one letter while letters last. Within a function, one name
// becomes one letter that the function does not spell, so what shadows what stays as it was.
func shorten(source []byte, pkgs []*packages.Package) ([]byte, error) {
	p, err := compile(source, pkgs)
	if err != nil {
		return nil, err
	}
	for _, decl := range p.file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			p.shortenLocals(fn)
		}
	}
	var text bytes.Buffer
	err = format.Node(&text, p.fset, p.file)
	return text.Bytes(), err
}

func (p *program) shortenLocals(fn *ast.FuncDecl) {
	var locals []*ast.Ident
	spelled := map[string]bool{}
	for node := range ast.Preorder(fn) {
		if id, ok := node.(*ast.Ident); ok {
			spelled[id.Name] = true
			if len(id.Name) > 1 && p.isLocal(id) {
				locals = append(locals, id)
			}
		}
	}
	var free []string
	for _, letter := range "abcdefghijklmnopqrstuvwxyz" {
		if name := string(letter); !spelled[name] && p.pkg.Scope().Lookup(name) == nil {
			free = append(free, name)
		}
	}
	short := map[string]string{}
	for _, id := range locals {
		if short[id.Name] == "" && len(free) > 0 {
			short[id.Name], free = free[0], free[1:]
		}
		if short[id.Name] != "" {
			id.Name = short[id.Name]
		}
	}
}

func (p *program) isLocal(id *ast.Ident) bool {
	object := p.info.ObjectOf(id)
	if object == nil {
		return true // The variable of a type switch has one object for each case, and none of its own.
	}
	variable, ok := object.(*types.Var)
	return ok && !variable.IsField() && variable.Pkg() == p.pkg && variable.Parent() != p.pkg.Scope()
}

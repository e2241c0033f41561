package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// tableName is the variable in which the entry package says what its options take.
const tableName = "optionTable"

// optionTable returns that table as JSON, one row a line, for the install template to check values by.
func optionTable(entry *packages.Package) (string, error) {
	for _, step := range entry.TypesInfo.InitOrder {
		table, ok := step.Rhs.(*ast.CompositeLit)
		if !ok || step.Lhs[0].Name() != tableName {
			continue
		}
		var rows []string
		for _, element := range table.Elts {
			fields, ok := constantFields(entry, element)
			if !ok {
				return "", fmt.Errorf("%s: Helm cannot be given this row of %s; name each field, and give it a constant", entry.Fset.Position(element.Pos()), tableName)
			}
			row, err := json.Marshal(fields)
			if err != nil {
				return "", err
			}
			rows = append(rows, string(row))
		}
		// The template holds it in a raw string.
		return strings.ReplaceAll("["+strings.Join(rows, ",\n")+"]", "`", `\u0060`), nil
	}
	return "", fmt.Errorf("package %s has no variable %s that is a literal list of its options; add one", entryPackage, tableName)
}

// leastLimitName is the constant by which the plugin warns of too little memory, and Helm refuses it.
const leastLimitName = "leastLimitMi"

func leastLimit(pkgs []*packages.Package) (string, error) {
	for _, pkg := range pkgs {
		if least, ok := pkg.Types.Scope().Lookup(leastLimitName).(*types.Const); ok {
			return least.Val().String(), nil
		}
	}
	return "", fmt.Errorf("no package of the plugin has the constant %s; add it, with the lowest memory limit in Mi", leastLimitName)
}

func constantFields(pkg *packages.Package, row ast.Expr) (map[string]any, bool) {
	literal, ok := row.(*ast.CompositeLit)
	if !ok {
		return nil, false
	}
	fields := map[string]any{}
	for _, element := range literal.Elts {
		field, ok := element.(*ast.KeyValueExpr)
		if !ok || pkg.TypesInfo.Types[field.Value].Value == nil {
			return nil, false
		}
		fields[field.Key.(*ast.Ident).Name] = constant.Val(pkg.TypesInfo.Types[field.Value].Value)
	}
	return fields, true
}

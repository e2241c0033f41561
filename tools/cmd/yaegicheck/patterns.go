package main

import (
	"go/ast"
	"go/constant"
	"regexp"
	"strings"
)

// patterns compiles the constants of package rx, which does so only once a user needs one.
func patterns(c *check) {
	for _, file := range c.files {
		ast.Inspect(file.Node(), func(node ast.Node) bool {
			e, _ := node.(ast.Expr)
			value := c.Types[e]
			if value.Value == nil || !strings.HasSuffix(value.Type.String(), "/rx.Pattern") {
				return true
			}
			if _, err := regexp.Compile(constant.StringVal(value.Value)); err != nil {
				c.report(e.Pos(), "this pattern would panic at its first use (%v); correct it", err)
			}
			return false
		})
	}
}

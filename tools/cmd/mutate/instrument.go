package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// chooser is the environment variable that holds the id of the active mutant.
const chooser = "ACTIVE_MUTANT"

// chooserSource is added to each package. Its argument is the package's name.
const chooserSource = `package %s

import "os"

var activeMutant = os.Getenv("` + chooser + `")
`

var reversed = map[token.Token]token.Token{token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ}

// mutant is one broken guard. Ids start at 1.
type mutant struct {
	id                 int
	dir, place, change string
}

// instrument writes into work an overlay in which every guard of some packages can be broken.
func instrument(root repo.Root, dirs []string, work string) (string, []mutant, error) {
	var mutants []mutant
	sources := map[string][]byte{}
	for _, dir := range dirs {
		names, _ := filepath.Glob(filepath.Join(root.Dir, dir, "*.go"))
		before := len(mutants)
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			r := &rewriter{dir: dir, files: token.NewFileSet(), mutants: mutants}
			pkg, text, err := r.rewrite(name)
			if err != nil {
				return "", nil, err
			}
			mutants = r.mutants
			sources[name] = text
			sources[filepath.Join(root.Dir, dir, "active_mutant.go")] = fmt.Appendf(nil, chooserSource, pkg)
		}
		if len(mutants) == before {
			return "", nil, fmt.Errorf("%s has no guard to break; name a package's folder, relative to the repository's root", dir)
		}
	}

	replace := map[string]string{}
	for name, text := range sources {
		replace[name] = filepath.Join(work, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[name], text, 0o600); err != nil {
			return "", nil, err
		}
	}
	overlay := filepath.Join(work, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err == nil {
		err = os.WriteFile(overlay, text, 0o600)
	}
	return overlay, mutants, err
}

// rewriter instruments one file.
type rewriter struct {
	dir     string
	files   *token.FileSet
	source  []byte
	mutants []mutant
}

// rewrite returns the file's package name and its new text.
func (r *rewriter) rewrite(name string) (string, []byte, error) {
	var err error
	if r.source, err = os.ReadFile(name); err != nil {
		return "", nil, err
	}
	file, err := parser.ParseFile(r.files, name, r.source, parser.SkipObjectResolution)
	if err != nil {
		return "", nil, err
	}
	// Conditions are wrapped before their comparisons, while they still have their positions.
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.IfStmt:
			r.forceFalse(&node.Cond)
		case *ast.SwitchStmt:
			for _, clause := range node.Body.List {
				for i := range clause.(*ast.CaseClause).List {
					if node.Tag == nil {
						r.forceFalse(&clause.(*ast.CaseClause).List[i])
					}
				}
			}
		}
	}
	astutil.Apply(file, nil, r.reverse)
	var text bytes.Buffer
	err = printer.Fprint(&text, token.NewFileSet(), file)
	return file.Name.Name, text.Bytes(), err
}

func (r *rewriter) forceFalse(condition *ast.Expr) {
	id := r.add(*condition, "false in place of")
	*condition = when(token.NEQ, id, *condition)
}

func (r *rewriter) reverse(cursor *astutil.Cursor) bool {
	if e, ok := cursor.Node().(*ast.BinaryExpr); ok && reversed[e.Op] != token.ILLEGAL {
		id := r.add(e, reversed[e.Op].String()+" in place of the "+e.Op.String()+" in")
		broken := &ast.BinaryExpr{X: e.X, Op: reversed[e.Op], Y: e.Y}
		cursor.Replace(&ast.ParenExpr{Lparen: e.Pos(), X: &ast.BinaryExpr{X: when(token.EQL, id, broken), Op: token.LOR, Y: when(token.NEQ, id, e)}, Rparen: e.End() - 1})
	}
	return true
}

func (r *rewriter) add(e ast.Expr, change string) int {
	from, to := r.files.Position(e.Pos()), r.files.Position(e.End())
	id := len(r.mutants) + 1
	r.mutants = append(r.mutants, mutant{
		id: id, dir: r.dir, place: fmt.Sprintf("%s/%s:%d", r.dir, filepath.Base(from.Filename), from.Line), change: change + " " + string(r.source[from.Offset:to.Offset]),
	})
	return id
}

// when returns `activeMutant op "id" && (e)`.
func when(op token.Token, id int, e ast.Expr) ast.Expr {
	active := &ast.BinaryExpr{X: ast.NewIdent("activeMutant"), Op: op, Y: &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(strconv.Itoa(id))}}
	return &ast.BinaryExpr{X: active, Op: token.LAND, Y: &ast.ParenExpr{X: e}}
}

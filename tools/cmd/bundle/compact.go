package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/printer"
	"go/scanner"
	"go/token"
)

// compact writes each top-level declaration on one line, with only the spaces that Go needs.
// gofmt makes the result readable again.
func compact(source []byte) ([]byte, error) {
	var text bytes.Buffer
	words, depth, previous := scan(source), 0, ""
	for i, word := range words {
		switch word {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		case ";", ",":
			if word == ";" && depth == 0 {
				word = "\n"
			} else if next := words[i+1]; next == ")" || next == "}" {
				continue
			}
		}
		if previous != "" && previous != "\n" && runTogether(previous, word) {
			text.WriteByte(' ')
		}
		text.WriteString(word)
		previous = word
	}
	return text.Bytes(), sameProgram(source, text.Bytes())
}

// scan returns the tokens, with the semicolons that line ends stand for.
func scan(source []byte) []string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var words []string
	for {
		switch _, kind, literal := s.Scan(); {
		case kind == token.EOF:
			return words
		case kind.IsLiteral():
			words = append(words, literal)
		default:
			words = append(words, kind.String())
		}
	}
}

// runTogether reports whether the first token would be read as another with the second right behind it.
func runTogether(first, second string) bool {
	words := scan([]byte(first + second))
	return len(words) == 0 || words[0] != first
}

// sameProgram compares two files' syntax trees.
func sameProgram(before, after []byte) error {
	var printed [2]bytes.Buffer
	for i, source := range [][]byte{before, after} {
		file, err := parser.ParseFile(token.NewFileSet(), "plugin.go", source, parser.SkipObjectResolution)
		if err != nil {
			return fmt.Errorf("the bundle does not parse once compacted, which is a fault of the bundler: %w", err)
		}
		// A file set that does not know the file hides its layout from the printer.
		if err := printer.Fprint(&printed[i], token.NewFileSet(), file); err != nil {
			return err
		}
	}
	if !bytes.Equal(printed[0].Bytes(), printed[1].Bytes()) {
		return errors.New("compacting changed the program, which is a fault of the bundler")
	}
	return nil
}

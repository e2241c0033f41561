package static

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"unicode/utf16"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

const maxDepth = 64

const (
	blanksAndComments rx.Pattern = `^(?:[ \t\n]+|#[^\n]*)*`
	// plainInteger is a number that Traefik turns back into the same text.
	plainInteger rx.Pattern = `^(?:0|-?[1-9][0-9]{0,17})$`
)

// scanner is a position in a file. It moves by whole tokens, found by the standard
// library, because a loop over bytes is slow when interpreted.
//
//bundle:serial
type scanner struct {
	text string
	// rest is the unread end of text. A failure empties it, which ends every loop.
	rest string
	// column counts the bytes read since the last line break.
	column   int
	failure  string
	failedAt int
	// anchors and merged are YAML's: the named nodes, and how many keys << has copied.
	anchors map[string]*node
	merged  int
}

func newScanner(content string) *scanner {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(content, "\ufeff"))
	return &scanner{text: text, rest: text, anchors: map[string]*node{}}
}

// fromUTF16 converts text that starts with a UTF-16 byte order mark.
func fromUTF16(text string) string {
	units := make([]uint16, len(text)/2)
	var err error
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		err = binary.Read(strings.NewReader(text), binary.LittleEndian, units)
	case strings.HasPrefix(text, "\xfe\xff"):
		err = binary.Read(strings.NewReader(text), binary.BigEndian, units)
	default:
		return text
	}
	if err != nil {
		return text
	}
	return string(utf16.Decode(units))
}

func position(s *scanner) int {
	return len(s.text) - len(s.rest)
}

func fail(s *scanner, construct string) {
	if s.failure == "" {
		s.failure = construct
		s.failedAt = position(s)
	}
	s.rest = ""
}

func limitDepth(s *scanner, depth int) {
	if depth > maxDepth {
		fail(s, "nesting more than 64 deep")
	}
}

func advance(s *scanner, length int) string {
	token := s.rest[:length]
	s.rest = s.rest[length:]
	s.column += length
	if i := strings.LastIndexByte(token, '\n'); i >= 0 {
		s.column = length - i - 1
	}
	return token
}

// take reads what an anchored pattern matches, if anything.
func take(s *scanner, pattern rx.Pattern) string {
	return advance(s, len(rx.Compiled(pattern).FindString(s.rest)))
}

// accept reads token if it comes next, after any blanks and comments.
func accept(s *scanner, token string) bool {
	take(s, blanksAndComments)
	if !strings.HasPrefix(s.rest, token) {
		return false
	}
	advance(s, len(token))
	return true
}

// moreEntries steps to the next entry of a bracketed, comma-separated collection,
// or past its closing bracket.
func moreEntries(s *scanner, first bool, closing string) bool {
	separated := first || accept(s, ",")
	if accept(s, closing) {
		return false
	}
	if !separated || s.rest == "" {
		fail(s, "a collection that lacks a comma or its closing "+closing)
	}
	return s.rest != ""
}

// unescape sets n to the inside of a double-quoted string. It knows JSON's escapes,
// which mean the same in YAML and TOML.
func unescape(n *node, inside string) {
	value := inside
	if strings.Contains(inside, `\`) && json.Unmarshal([]byte(`"`+inside+`"`), &value) != nil {
		n.doubt = "an unusual escape sequence"
	}
	n.value = value
}

package rx

type Pattern string

const (
	word     Pattern = `^\w+` + `$`
	unclosed Pattern = `(a` + `|b` // want "missing closing"
	plain            = `(a`
)

func Has(p Pattern) bool { return p != word }

var found = Has(`[a`) // want "missing closing"

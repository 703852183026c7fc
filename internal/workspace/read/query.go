package read

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"chatgpt-pro/internal/lazy"
)

var marker = lazy.Regexp(`\[REDACTED:[a-z0-9-]+\]`)

// query finds text in a line. Its prefilter passes any text that holds a piece which passes.
type query struct {
	exact     *regexp.Regexp
	prefilter func([]byte) bool
}

func parseQuery(source string, isRegex bool) (query, error) {
	if source == "" || len(source) > maxPattern || strings.Contains(source, "\n") {
		return query{}, invalid(fmt.Sprintf("a query is one line of 1 to %d bytes", maxPattern), "search for a short piece of one line")
	}
	if !isRegex {
		source = regexp.QuoteMeta(source)
	}
	exact, err := regexp.Compile(source)
	if err != nil {
		return query{}, invalid(err.Error(), "use RE2 syntax, or leave regex off")
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return query{}, err
	}
	if literals := required(tree); literals != nil {
		return query{exact, func(content []byte) bool {
			return slices.ContainsFunc(literals, func(literal []byte) bool { return bytes.Contains(content, literal) })
		}}, nil
	}
	dropAssertions(tree)
	loose, err := regexp.Compile(tree.String())
	return query{exact, loose.Match}, err
}

// required returns literals of which every match holds one, or nil if none are known.
func required(tree *syntax.Regexp) (literals [][]byte) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 {
			return [][]byte{[]byte(string(tree.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if found := required(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(literals [][]byte) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b []byte) int { return len(a) - len(b) }))
}

func dropAssertions(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		tree.Op = syntax.OpEmptyMatch
	}
	for _, part := range tree.Sub {
		dropAssertions(part)
	}
}

// find returns where a redacted line matches, or -1. The line must pass the prefilter outside
// its markers: otherwise "guess|REDACTED" would match only when the secret holds the guess.
func (q query) find(line []byte) int {
	if !q.prefilter(line) {
		return -1
	}
	at := q.exact.FindIndex(line)
	if at == nil || !slices.ContainsFunc(marker().Split(string(line), -1), func(piece string) bool { return q.prefilter([]byte(piece)) }) {
		return -1
	}
	return at[0]
}

// Package words finds all of some words in texts, whatever their case, and shows where.
package words

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// margin is how many characters an excerpt has on either side of a word.
	margin      = 70
	maxExcerpts = 3
)

// Query is a list of words that must all occur, alone or inside longer ones.
type Query [][]byte

// Parse splits text into words at white space.
func Parse(text string) Query { return bytes.Fields(fold([]byte(text))) }

// fold gives each character one case. The number of characters stays the same.
func fold(text []byte) []byte {
	folded := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			if c-'A' < 26 {
				c += 'a' - 'A'
			}
			folded, i = append(folded, c), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		folded, i = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r))), i+size
	}
	return folded
}

// Without returns the words that text lacks.
func (q Query) Without(text []byte) Query {
	folded := fold(text)
	return slices.DeleteFunc(slices.Clone(q), func(word []byte) bool { return bytes.Contains(folded, word) })
}

// MayBeInJSON reports whether a document's strings can hold all the words, much faster than decoding it.
func (q Query) MayBeInJSON(document []byte) bool {
	escaped := bytes.Contains(document, []byte(`\u`))
	return !slices.ContainsFunc(q.Without(document), func(word []byte) bool {
		return !bytes.ContainsFunc(word, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' || escaped && r >= utf8.RuneSelf })
	})
}

// Text is one of the texts that are searched together, or an excerpt of it.
type Text struct {
	In   string `json:"in"`
	Text string `json:"text"`
}

// Find returns excerpts if each word is in one of the texts, and nil otherwise.
func (q Query) Find(texts ...Text) []Text {
	var excerpts []Text
	missing := q
	for _, text := range texts {
		missing = missing.Without([]byte(text.Text))
	}
	if len(missing) > 0 {
		return nil
	}
	for _, text := range texts {
		folded, shown := fold([]byte(text.Text)), q
		for len(shown) > 0 && len(excerpts) < maxExcerpts {
			word := shown[0]
			shown = shown[1:]
			if at := bytes.Index(folded, word); at >= 0 {
				excerpt := around(text.Text, utf8.RuneCount(folded[:at]), utf8.RuneCount(word))
				excerpts, shown = append(excerpts, Text{text.In, excerpt}), shown.Without([]byte(excerpt))
			}
		}
	}
	return excerpts
}

// around returns, on one line, the given characters of text and those near them.
func around(text string, start, length int) string {
	from, to, count := 0, len(text), 0
	for offset := range text {
		if count == start-margin {
			from = offset
		}
		if count == start+length+margin {
			to = offset
			break
		}
		count++
	}
	excerpt := strings.Join(strings.Fields(text[from:to]), " ")
	if from > 0 {
		excerpt = "…" + excerpt
	}
	if to < len(text) {
		excerpt += "…"
	}
	return excerpt
}

package secrets

// charset is a set of bytes.
type charset [256]bool

const (
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	upperCase    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	numerals     = "0123456789"
	alphanumeric = lowerCase + upperCase + numerals
)

var (
	lowers      = setOf(lowerCase)
	uppers      = setOf(upperCase)
	letters     = setOf(lowerCase + upperCase)
	digits      = setOf(numerals)
	alnums      = setOf(alphanumeric)
	hexChars    = setOf(numerals + "abcdefABCDEF")
	wordChars   = setOf(alphanumeric + "_")
	nameChars   = setOf(alphanumeric + "_.-")
	base64Chars = setOf(alphanumeric + "+/")
	tokenChars  = setOf(alphanumeric + `_.-+/=~%\`)
	blanks      = setOf(" \t")
	spaces      = setOf(" \t\r\n\f")
	quotes      = setOf("\"'`")
)

func setOf(members string) *charset {
	var set charset
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// at reports whether text has a member at i, which may be out of range.
func (set *charset) at(text []byte, i int) bool {
	return i >= 0 && i < len(text) && set[text[i]]
}

// skip returns the position after at most limit members, starting at i.
func (set *charset) skip(text []byte, i, limit int) int {
	for end := min(len(text), i+limit); i < end && set[text[i]]; {
		i++
	}
	return i
}

// skipBack returns the start of at most limit members that end at i.
func (set *charset) skipBack(text []byte, i, limit int) int {
	for start := max(0, i-limit); i > start && set[text[i-1]]; {
		i--
	}
	return i
}

// seek returns the position of the first member from i on, or where the search ended.
func (set *charset) seek(text []byte, i, limit int) int {
	for end := min(len(text), i+limit); i < end && !set[text[i]]; {
		i++
	}
	return i
}

func (set *charset) all(text []byte) bool { return set.skip(text, 0, len(text)) == len(text) }

func (set *charset) any(text []byte) bool { return set.seek(text, 0, len(text)) < len(text) }

func hasPrefixAt(text []byte, i int, prefix string) bool {
	return i >= 0 && i+len(prefix) <= len(text) && string(text[i:i+len(prefix)]) == prefix
}

// startsWord is \b before a word, except that an escape such as \n or %3D
// does not join the word after it.
func startsWord(text []byte, i int) bool {
	return !wordChars.at(text, i-1) || hasPrefixAt(text, i-2, `\`) || hasPrefixAt(text, i-3, "%")
}

package secrets

import (
	"bytes"
	"strings"
)

// assignment is a value given to a name, in code, configuration, a command
// line or a connection string.
type assignment struct {
	span
	name   []byte
	quoted bool
	// tight is name=value, as in a shell, a URL or a connection string.
	tight bool
	// prose is "the password is value".
	prose bool
}

var (
	closers    = setOf("\"'`]\\*")
	bareEnds   = setOf(" \t\r\n\"'`\x00")
	typeChars  = setOf(alphanumeric + "_&?")
	qualifiers = []string{"prod", "production", "live", "dev", "staging", "value"}
)

const longestValue = 512

// assignmentAt reads the value given to the name that the keyword ends.
func assignmentAt(text []byte, keyword, end int) (assignment, bool) {
	nameEnd := wordChars.skip(text, end, 16)
	if nameEnd > end && !qualifier(text[end:nameEnd]) {
		return assignment{}, false
	}
	a := assignment{}
	at, ok := a.skipOperator(text, keyword, nameEnd)
	if !ok {
		return a, false
	}
	a.name = text[nameChars.skipBack(text, keyword, 50):end]
	return a, a.readValue(text, at)
}

func qualifier(tail []byte) bool {
	tail = bytes.TrimPrefix(tail, []byte("_"))
	for _, word := range qualifiers {
		if len(tail) == len(word) && bytes.EqualFold(tail, []byte(word)) {
			return true
		}
	}
	return digits.all(tail)
}

func (a *assignment) skipOperator(text []byte, keyword, nameEnd int) (int, bool) {
	closed := closers.skip(text, nameEnd, 3)
	at := blanks.skip(text, closed, 32)
	if typed := skipType(text, at); typed > at {
		at = typed
	}
	for _, operator := range []string{"===", "==", ":=", "=>", "=", ":", "value=", "is ", ">", ","} {
		if !hasPrefixAt(text, at, operator) {
			continue
		}
		value := blanks.skip(text, at+len(operator), 32)
		a.tight, a.prose = operator == "=" && value == nameEnd+1, operator == "is "
		name := nameChars.skipBack(text, keyword, 50)
		switch operator {
		case ">": // <password>value</password>
			return value, at == nameEnd && hasPrefixAt(text, name-1, "<")
		case ",": // define('DB_PASSWORD', 'value')
			return value, closed > nameEnd && hasPrefixAt(text, name-2, "(") && quotes.at(text, value)
		case "==", "===":
			return value, quotes.at(text, value)
		}
		return value, true
	}
	// --password value
	a.prose = true
	return at, at > nameEnd && closed == nameEnd && hasPrefixAt(text, nameChars.skipBack(text, keyword, 50), "--")
}

// skipType steps over the type in `name: str = "` and `name string = "`.
func skipType(text []byte, at int) int {
	if hasPrefixAt(text, at, ": ") {
		at += 2
	}
	end := typeChars.skip(text, at, 16)
	if end > at && hasPrefixAt(text, end, " = ") && quotes.at(text, end+3) {
		return end + 1
	}
	return 0
}

func (a *assignment) readValue(text []byte, at int) bool {
	if (hasPrefixAt(text, at, `\`) || hasPrefixAt(text, at, "b")) && quotes.at(text, at+1) && !a.tight || hasPrefixAt(text, at, `\"`) {
		at++
	}
	if a.quoted = quotes.at(text, at); a.quoted {
		a.start = at + 1
		length := bytes.IndexByte(text[a.start:min(len(text), a.start+longestValue)], text[at])
		a.end = a.start + len(bytes.TrimSuffix(text[a.start:a.start+max(0, length)], []byte(`\`)))
		return a.end > a.start && !spaces.any(a.in(text))
	}
	value := text[at:bareEnds.seek(text, at, longestValue)]
	for _, ending := range []string{"</", `\n`, `\r`} {
		value, _, _ = bytes.Cut(value, []byte(ending))
	}
	if a.tight {
		value = beforeNextField(value)
	}
	a.start, a.end = at, at+len(bytes.TrimRight(value, `,;.\`))
	return a.end > a.start
}

// beforeNextField cuts value where ;name= or &name= starts another field.
func beforeNextField(value []byte) []byte {
	for i, c := range value {
		if c != ';' && c != '&' && c != ',' {
			continue
		}
		if end := nameChars.skip(value, i+1, 40); end > i+1 && hasPrefixAt(value, end, "=") || c == ';' && letters.all(value[i+1:]) {
			return value[:i]
		}
	}
	return value
}

// findPassword finds a literal given to a name that ends in password or the like.
func findPassword(text []byte, keyword, end int) span {
	// "pass" and "pwd" count as words of their own only: not bypass or OLDPWD.
	short := end-keyword <= len("pass")
	if short && letters.at(text, keyword-1) && (uppers[text[keyword-1]] || !uppers[text[keyword]]) {
		return span{}
	}
	a, ok := assignmentAt(text, keyword, end)
	if !ok || short && string(a.name) == "PASS" && !a.tight {
		return span{}
	}
	value := a.in(text)
	switch {
	case len(value) < 6 || !a.quoted && expression(value):
		return span{}
	case !a.quoted && wordChars.all(value):
		ok = bareWordIsPassword(text, a, short)
	case letters.all(value) && wordy(value):
		ok = !short && a.tight && setting(text, a) && !placeholder(value)
	default:
		ok = passwordLike(value) && (!short && !a.prose || digits.any(value))
	}
	if !ok {
		return span{}
	}
	return a.span
}

// bareWordIsPassword tells an unquoted word from the name of a variable or type.
func bareWordIsPassword(text []byte, a assignment, shortName bool) bool {
	value := a.in(text)
	switch {
	case placeholder(value) || constantName(value):
		return false
	case len(value) >= 10 && random(value):
		return true
	case a.tight && setting(text, a):
		return !shortName && !bytes.Contains(value, []byte("_")) || digits.any(value)
	case !digits.at(value, len(value)-1) && wordy(value) || !digits.any(value) || digits.all(value) && shortName:
		return false
	}
	inCode := a.end < len(text) && (text[a.end] == ',' || text[a.end] == ';') && !a.prose
	return !inCode && !variableName(value)
}

// setting reports whether name=value is an environment variable or a field of
// a connection string, where no value is a variable's name.
func setting(text []byte, a assignment) bool {
	before := nameChars.skipBack(text, bytes.LastIndexByte(text[:a.start], '='), 80) - 1
	return !lowers.any(a.name) || hasPrefixAt(text, before, ";")
}

// secretKeyNames are the words that make a name ending in key a credential's.
var secretKeyNames = []string{"api", "secret", "access", "account", "private", "signing", "encryption", "master", "auth", "app", "license", "client"}

// findAssignedSecret finds a random value given to a name that plainly means a
// credential. Unlike the generic rule it takes punctuation and has no stopwords.
func findAssignedSecret(text []byte, keyword, end int) span {
	if text[end-1] == '=' { // the signature of a shared-access URL
		end--
		if !hasPrefixAt(text, keyword-1, "&") && !hasPrefixAt(text, keyword-1, "?") {
			return span{}
		}
	}
	a, ok := assignmentAt(text, keyword, end)
	if !ok || a.end-a.start < 10 {
		return span{}
	}
	value, name := a.in(text), strings.ToLower(string(a.name))
	if stem, isKey := strings.CutSuffix(name, "key"); isKey && !hasAnySuffix(strings.TrimRight(stem, "_-."), secretKeyNames) || harmlessName(name) {
		return span{}
	}
	if !a.quoted && expression(value) {
		return span{}
	}
	chosen := strings.Contains(name, "secret") && (a.quoted || a.tight) && digits.any(value) && !nameChars.all(value) && passwordLike(value)
	if chosen || len(value) >= 16 && random(value) {
		return a.span
	}
	return span{}
}

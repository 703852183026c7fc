package api

import (
	"regexp"
	"runtime"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/text"
)

var (
	plainWord     = lazy.Regexp(`^[\w@+:,./-][\w@+:,./=-]*$`)
	shellOperator = lazy.Regexp(`^\d*[|&;<>]`)
)

// takePatternForQuery does so only if that changes no meaning: a host's pattern is a regular expression, and our query is text by default.
func takePatternForQuery(given map[string]any, schema *jsonschema.Schema) {
	pattern, isText := given["pattern"].(string)
	plain := regexp.QuoteMeta(pattern) == pattern || !isBlank(given["regex"])
	if isText && pattern != "" && plain && given["query"] == nil && schema.Properties["query"] != nil && schema.Properties["pattern"] == nil {
		given["query"] = pattern
		delete(given, "pattern")
	}
}

// joinCommand takes a command that is a list of words, as some hosts' own tools do.
func joinCommand(given map[string]any) {
	if words, isList := given["command"].([]any); isList && len(words) > 1 {
		if line, ok := commandLine(words); ok {
			given["command"] = line
		}
	}
}

// commandLine writes a program and its arguments as one line. It declines a list that may be several commands, or that cmd.exe would need quoted.
func commandLine(words []any) (line string, ok bool) {
	var written []string
	for i, item := range words {
		word, isText := item.(string)
		switch {
		case plainWord().MatchString(word):
			written = append(written, word)
		case !isText || i == 0 || shellOperator().MatchString(word) || runtime.GOOS == "windows":
			return "", false
		default:
			written = append(written, text.ShellQuote(word))
		}
	}
	return strings.Join(written, " "), true
}

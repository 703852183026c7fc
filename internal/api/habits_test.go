//go:build unix

package api

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type commandArgs struct {
	Command string `json:"command"`
}

func TestACommandMayBeAListOfWords(t *testing.T) {
	raw, err := check[commandArgs](t, `{"cmd": ["printf", "[%s]", "a b", "it's $HOME; *", "", "--x=1"]}`)
	require.NoError(t, err)
	var args commandArgs
	require.NoError(t, json.Unmarshal(raw, &args))
	out, err := exec.Command("sh", "-c", args.Command).Output()
	require.NoError(t, err)
	assert.Equal(t, "[a b][it's $HOME; *][][--x=1]", string(out))

	for _, unclear := range []string{`["rm", "a", "&&", "make"]`, `["make", "2>&1"]`, `["cd src", "make"]`, `["sleep", 1]`} {
		_, err := check[commandArgs](t, `{"command": `+unclear+`}`)
		assert.Error(t, err, unclear)
	}
}

func TestAPatternIsAQueryWhenBothReadingsAgree(t *testing.T) {
	type searchArgs struct {
		Query string `json:"query"`
		Regex bool   `json:"regex,omitempty"`
	}
	for given, want := range map[string]string{
		`{"pattern": "parse error"}`:         `{"query": "parse error"}`,
		`{"pattern": "a.*b", "regex": true}`: `{"query": "a.*b", "regex": true}`,
	} {
		got, err := check[searchArgs](t, given)
		require.NoError(t, err, given)
		assert.JSONEq(t, want, string(got))
	}
	for _, unclear := range []string{`{"pattern": "a.*b"}`, `{"pattern": "a", "query": "b"}`} {
		_, err := check[searchArgs](t, unclear)
		assert.ErrorContains(t, err, `"pattern"`, unclear)
	}
}

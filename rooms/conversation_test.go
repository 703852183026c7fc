package rooms

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseConversation(t *testing.T) {
	for address, want := range map[string]string{
		"https://chatgpt.com/c/abc":                   "https://chatgpt.com/c/abc",
		" https://ChatGPT.com:443/c/abc/?model=x#end": "https://chatgpt.com/c/abc",
		"https://chat.openai.com/c/abc":               "https://chatgpt.com/c/abc",
		"https://chatgpt.com/g/g-p-1f-name/c/abc":     "https://chatgpt.com/g/g-p-1f-name/c/abc",
	} {
		got, err := ParseConversation(address)
		assert.NoError(t, err, address)
		assert.Equal(t, Conversation{ID: "abc", URL: want}, got)
	}
	for _, address := range []string{
		"abc", "https://chatgpt.com/", "https://chatgpt.com/c/", "https://chatgpt.com/c/WEB:abc", "https://chatgpt.com/c/local%3aabc",
		"https://chatgpt.com/share/abc", "https://chatgpt.com/c/abc/more", "https://chatgpt.com/c/..", "https://chatgpt.com/g/%2e%2e/c/abc",
		"http://chatgpt.com/c/abc", "https://chatgpt.com.example.com/c/abc", "https://chatgpt.com@example.com/c/abc",
		"https://me@chatgpt.com/c/abc", "https://chatgpt.com:8443/c/abc", "https://chatgpt.com/?next=/c/abc",
	} {
		_, err := ParseConversation(address)
		assertCode(t, "room.conversation_url_invalid", err, address)
	}
	_, err := ParseConversation(" ")
	assertCode(t, "room.conversation_url_required", err)
}

func TestCheckAlias(t *testing.T) {
	for _, alias := range []string{"main", "api-review_2.1", "設計", "two words"} {
		assert.NoError(t, CheckAlias(alias))
	}
	for _, alias := range []string{"../x", "..", `a\b`, "a\nb", "a\x1b[0m", "a\u202eb", "\xff", " main", "c:", strings.Repeat("a", 129)} {
		assertCode(t, "session.alias_invalid", CheckAlias(alias), alias)
	}
	assertCode(t, "session.alias_required", CheckAlias(""))
}

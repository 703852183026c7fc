package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatPeopleWroteStaysText(t *testing.T) {
	page := render("<script>alert(1)</script>\n\nList<T> <img src=x onerror=alert(1)> ![cat](https://example.com/c.png)\n\n" +
		"[x](javascript:alert(1)) <javascript:alert(1)>\n\n```go\"><b>\nif a < b {}\n```\n\n| a |\n|--:|\n| **1** |")
	assert.NotRegexp(t, `<script|<img|href="javascript|<b>|style=`, page)
	for _, kept := range []string{"&lt;script&gt;alert(1)", "List&lt;T&gt;", `<a href="https://example.com/c.png">image: cat</a>`, "if a &lt; b {}", "<strong>1</strong>"} {
		assert.Contains(t, page, kept)
	}
}

package notify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextIsNeverScriptOrOption(t *testing.T) {
	const title, body = `-e "x" $(y)`, `<b>a\n&`
	args, _ := command("linux", title, body)
	assert.Equal(t, []string{"--", title, `&lt;b&gt;a\\n&amp;`}, args[len(args)-3:])
	args, _ = command("darwin", title, body)
	assert.Equal(t, []string{"--", title, body}, args[len(args)-3:])
	args, env := command("windows", title, body)
	assert.NotContains(t, strings.Join(args, " "), title)
	assert.Equal(t, []string{"NOTIFY_TITLE=" + title, "NOTIFY_BODY=" + body}, env)
}

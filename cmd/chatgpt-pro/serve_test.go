package main

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
)

func TestScriptsConsultOverHTTP(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, heldAnswer)
	server := startServer(t, rig, "serve", "--json", "--addr=127.0.0.1:0")
	reply := func(path, body string) (fields map[string]any) {
		status, text := server.request(path, body)
		require.Equal(t, http.StatusOK, status, text)
		require.NoError(t, json.Unmarshal([]byte(text), &fields))
		return fields
	}
	server.expect(http.StatusUnauthorized, "http.unauthorized", "/status", "", "Authorization", "")
	server.expect(http.StatusUnauthorized, "http.unauthorized", "/ui/overview", "", "Authorization", "")
	server.expect(http.StatusForbidden, "http.origin_refused", "/send", `{"message":"q"}`, "Origin", "https://other.example")
	server.expect(http.StatusBadRequest, "repo_context.secret_scan_blocked", "/send", `{"message":`+strconv.Quote(fakeToken())+`}`)
	server.expect(http.StatusOK, `"/supervisor/start"`, "/openapi.json", "")

	const question = `{"room":"main","message":"Why?"}`
	id := reply("/send_async", question)["run_id"].(string)
	assert.Equal(t, id, reply("/send_async", question)["run_id"], "a retry joins")
	untilBound(rig)
	page := onlyMessage(t, rig).ConversationID
	server.expect(http.StatusOK, `"is_generating":true`, "/pages", "")
	server.expect(http.StatusOK, `"pages":[]`, "/idle", "")
	server.expect(http.StatusOK, id, "/status", "")
	assert.Nil(t, reply("/runs/"+id, "")["reply"])

	rig.Site.Configure(func(o *standin.Options) { o.Reply = nil })
	rig.Site.Release()
	assert.Equal(t, wholeAnswer, reply("/runs/"+id+"?wait_seconds=90", "")["reply"])
	assert.Equal(t, "Answer to: And?", reply("/send", `{"page_id":"`+page+`","message":"And?"}`)["reply"])
	assert.Equal(t, page, rig.Site.Received()[1].ConversationID)
	server.expect(http.StatusOK, `{"role":"assistant","text":"Answer to: And?`, "/snapshot?page_id="+page, "")
	assert.Len(t, reply("/all_snapshots", "")["snapshots"], 1)
	rig.Run("transcript", "verify", id).OK()

	reply("/new_chat", `{"room":"main"}`)
	assert.Nil(t, roomURL(rig, "main"))
	server.expect(http.StatusNotFound, "run.not_found", "/runs/absent", "")
}

func TestObserverPrintsTheRunsPage(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t).With("BROWSER_OBSERVER", "1")
	alone := rig.Run("call", "--json", "q")
	assert.Regexp(t, `Run Inspector: http://127.0.0.1:\d+/#token=\w+&run=`+alone.Receipt().RunID, alone.Stderr)
	server := startServer(t, rig, "serve", "--json", "--addr=127.0.0.1:0")
	assert.Contains(t, rig.Run("call", "q").Stderr, "Run Inspector: "+server.URL+"/#token=")
}

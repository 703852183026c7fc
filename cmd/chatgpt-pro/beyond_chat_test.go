package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/testbed"
)

func TestRoomsLiveInAProject(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, standin.Options{Level: "Pro"})
	review := rig.Site.AddProject("App Review")
	for i := range 10 {
		rig.Site.AddProject(fmt.Sprint("Other ", i))
	}
	url := rig.Site.AddProject("App")
	rig.Write(".chatgpt-pro.toml", `project = "App"`)

	assert.True(t, rig.Ask("--alias=main", "q").Room.Project.Verified)
	rig.Site.AddProject("Other 1")
	rig.Run("call", "--json", "--project=Other 1", "q").Fails("project.ambiguous")
	rig.Run("call", "--json", "--project=Ap", "q").Fails("project.not_found")
	rig.Run("call", "--json", "--project=https://chatgpt.com/g/g-p-0123/project", "q").Fails("project.not_found")
	assert.True(t, rig.Ask("--project=Ledger <1>", "--create-project", "q").Room.Project.Verified)

	rig.Run("rooms", "new", "--alias=review", "--target-url", review).OK()
	assert.True(t, rig.Ask("--alias=review", "q").Room.Project.Verified)

	rig.Site.Configure(func(o *standin.Options) { o.StrayProject = true })
	strayed := rig.Ask("--project", url, "q")
	assert.False(t, strayed.Room.Project.Verified)
	assert.Contains(t, strayed.Warnings[0], "not in the project")

	var projects []string
	for _, message := range rig.Site.Received() {
		projects = append(projects, message.Project)
	}
	assert.Equal(t, []string{"App", "Ledger <1>", "App Review", ""}, projects)
}

func TestWebSearchIsChosenInThePlusMenu(t *testing.T) {
	t.Parallel()
	onBothGenerations(t, "search", standin.Options{}, func(t *testing.T, rig *testbed.Rig) {
		rig.Site.Seed(standin.Exchange{Prompt: "Web search", Answer: "a"})
		rig.Ask("--tool=web-search", "q")
		message := onlyMessage(t, rig)
		assert.Equal(t, []string{"web-search", "q"}, []string{message.Tool, withoutMarker(t, message)})
	})
}

func TestTheReportIsTheAnswer(t *testing.T) {
	t.Parallel()
	const report = "# Findings\n\nQueues **grow**."
	rig := testbed.New(t, standin.Options{Level: "Pro", Reply: func(message standin.Message) standin.Reply {
		if strings.HasSuffix(message.Text, "unreadable") {
			return standin.Reply{Markdown: report, Ending: "unreadable-report"}
		}
		if strings.HasSuffix(message.Text, "vague") {
			return standin.Reply{Markdown: "Please tell me the region.", Ending: "no-report"}
		}
		return standin.Reply{Markdown: report, Hold: true}
	}})
	call := rig.Start("call", "--json", "--tool=deep-research", "q")
	call.UntilSays("waiting for the research report")
	time.Sleep(4 * time.Second)
	rig.Site.Release()
	assert.Equal(t, report, strings.TrimSpace(call.Wait().OK().Receipt().Response.Text))

	unread := rig.Run("call", "--json", "--tool=deep-research", "unreadable").Fails("response.unreadable").Receipt()
	assert.Contains(t, unread.Error, rig.Site.Received()[1].URL)

	vague := rig.With("CHATGPT_RESPONSE_STABLE_MS", "100").Run("call", "--json", "--tool=deep-research", "vague").Fails("response.unreadable").Receipt()
	assert.Contains(t, vague.Error, "Please tell me the region.")
}

func TestGeneratedFilesAndImagesAreSaved(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	rig := testbed.New(t, standin.Options{Level: "Pro", Language: "ja", Reply: func(message standin.Message) standin.Reply {
		if strings.HasSuffix(message.Text, "draw") {
			return standin.Reply{Images: [][]byte{picture.Bytes()}}
		}
		return standin.Reply{Markdown: "Here.", Files: []standin.File{{Name: "../../.bashrc", Data: []byte("one")}, {Name: "dead.csv"}, {Name: "chart.html", Data: []byte("two")}}}
	}})
	receipt := rig.Ask("files")
	require.Len(t, receipt.Response.Files, 2)
	for i, content := range []string{"one", "two"} {
		file := receipt.Response.Files[i]
		assert.Equal(t, filepath.Join(receipt.RunDir, "files"), filepath.Dir(file.Path))
		assert.Equal(t, []string{content, store.Hash([]byte(content))}, []string{rig.Read(file.Path), file.SHA256})
	}
	assert.Contains(t, receipt.Response.Lost, "dead.csv could not be saved; it is at "+receipt.Room.ConversationURL)
	rig.Run("transcript", "verify", receipt.RunID).OK()

	drawn := rig.Ask("draw")
	assert.Equal(t, picture.String(), rig.Read(drawn.RunDir, "files", "image-1.png"))
	assert.Contains(t, drawn.Response.Text, "files/image-1.png")
}

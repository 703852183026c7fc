package standin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/standin/standintest"
)

type opener = func(*testing.T, standin.Options) visitor

func TestInChromium(t *testing.T) {
	open := startBrowser(t)
	for name, test := range map[string]func(*testing.T, opener){
		"generations": testGenerations, "editors": testEditors, "uploads": testUploads,
		"long thread": testLongThread, "endings": testEndings, "blockers": testBlockers, "unseen": testUnseen,
		"projects": testProjects, "tools": testTools,
	} {
		t.Run(name, func(t *testing.T) { test(t, open) })
	}
}

func replying(reply standin.Reply) func(standin.Message) standin.Reply {
	return func(standin.Message) standin.Reply { return reply }
}

func testGenerations(t *testing.T, open opener) {
	const prompt = "Review `this`:\n\n    *indented* 日本語 🙂\nhttps://example.com/a_b"
	answer := "## Risk\n\n**One** `lock` :chatgpt-content-reference{index=\"0\"}\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```python\n" +
		strings.Repeat("print(1)\n", 150) + "```"
	for _, options := range []standin.Options{
		{}, {Generation: "shell-september", Language: "fi"}, {Generation: "shell-late", Renderer: "dil", Language: "ja"},
		{Generation: "classic"}, {Generation: "classic", Picker: "slider", Language: "de"},
	} {
		t.Run(options.Generation+options.Picker, func(t *testing.T) {
			options.Reply = replying(standin.Reply{Markdown: answer, Citations: []standin.Citation{{Title: "Example", URL: "https://example.com/"}}})
			v := open(t, options)
			v.choosePro()
			v.ask(prompt)
			assert.Equal(t, answer, v.copyAnswer())
			require.Len(t, v.Received(), 1)
			got := v.Received()[0]
			assert.Equal(t, []string{prompt, "Pro", "chat"}, []string{got.Text, got.Level, got.Mode})
			assert.True(t, got.FinishedAt.After(got.At))
			v.MustWait(`url => location.href === url`, got.URL)
			if options.Generation != "classic" {
				assert.Len(t, v.MustElements(".cm-line"), 36)
				assert.Equal(t, 150, v.MustElement(".cm-content").MustEval(`() => this.cmView.view.state.doc.lines`).Int())
			}
		})
	}
}

func testEditors(t *testing.T, open opener) {
	for name, script := range map[string][]byte{"built in": nil, "ProseMirror": standintest.ProseMirror(t)} {
		t.Run(name, func(t *testing.T) {
			v := open(t, standin.Options{EditorScript: script, Draft: "left\nover"})
			assert.Contains(t, v.MustElement(editor).MustFocus().MustText(), "over")
			v.KeyActions().Press(input.ControlLeft).Type(input.KeyA).Release(input.ControlLeft).Type(input.Backspace).MustDo()
			v.MustElement(editor + " p.placeholder")
			assert.False(t, v.MustHas(send))
			v.paste("*a*\n\n  b")
			v.paste("\n  _c_")
			v.MustInsertText(" *typed*\nlost")
			v.MustElement(finished)
			assert.Equal(t, "*a*\n\n  b\n  _c_ \\*typed\\*", v.Received()[0].Text)

			v.paste(strings.Repeat("x", 10_001))
			v.MustElementR("[data-composer-attachments]", "Pasted text")
			assert.True(t, v.MustHas(editor+" p.placeholder"))
		})
	}
}

func testUploads(t *testing.T, open opener) {
	v := open(t, standin.Options{LeftoverFiles: []string{"a.txt"}, UploadDelay: time.Second})
	v.upload("a.txt")
	v.Configure(func(o *standin.Options) { o.BusyDelay, o.Level = time.Hour, "High" })
	v.MustElementR(composer+" [aria-haspopup=menu]", "High")
	v.attach("late.txt")
	v.ask("Read these")
	v.MustElement(`[class~="group/resource-card"] > button[aria-label="a(1).txt"]`)
	files := v.Received()[0].Files
	require.Len(t, files, 2, "an early Send goes without the late file")
	assert.Equal(t, standin.File{Name: "a(1).txt", Data: []byte("content")}, files[1])
}

func testLongThread(t *testing.T, open opener) {
	for _, generation := range []string{"shell", "shell-september"} {
		v := open(t, standin.Options{Generation: generation, Rename: map[string]string{"data-turn-key": "data-exchange"}})
		var exchanges []standin.Exchange
		for i := range 500 {
			exchanges = append(exchanges, standin.Exchange{Prompt: fmt.Sprint("Question ", i), Answer: fmt.Sprint("Answer ", i)})
		}
		v.MustNavigate(v.Seed(exchanges...)).MustElementR(".page.current [data-exchange]", "Answer 499")
		v.MustWait(`() => {
			const scroller = document.querySelector(".page.current .scroller");
			scroller.scrollTop = -scroller.scrollHeight;
			return scroller.textContent.includes("Answer 480");
		}`)
		assert.LessOrEqual(t, len(v.MustElements(".page.current [data-exchange]")), 11)
		assert.NotContains(t, v.MustElement(".page.current").MustText(), "Answer 499")
		assert.False(t, v.MustHas("[data-turn-key]"))
	}
}

func testEndings(t *testing.T, open opener) {
	v := open(t, standin.Options{Reply: replying(standin.Reply{Markdown: "First. Second.", Ending: "interrupted"})})
	v.ask("Go")
	v.MustElementR("aside[role=alert]", "Resume stream unavailable")
	v.MustNavigate(v.Received()[0].URL)
	assert.Equal(t, "First. Second.", v.copyAnswer())

	v.Configure(func(o *standin.Options) { o.Reply = replying(standin.Reply{Ending: "image"}) })
	v.ask("Draw")
	v.MustElement(`[data-testid=generated-image-preview] img[src^="blob:"]`)

	v.Configure(func(o *standin.Options) { o.Reply = replying(standin.Reply{HoldThinking: true}) })
	v.ask("Think")
	v.MustElement("[data-talvt-turn-state=in_progress]")
	v.press(composer + " [data-composer-stop]")
	v.MustElement("[data-talvt-turn-state=cancelled]")
	assert.Equal(t, []string{"Stop"}, v.Pressed())
}

func testBlockers(t *testing.T, open opener) {
	v := open(t, standin.Options{Challenge: true, LoggedOut: true})
	v.MustWait(`() => document.title === "Just a moment..."`)
	v.leaveBy(func() { v.Configure(func(o *standin.Options) { o.Challenge = false }) })
	v.MustElement("#mobile-composer-prompt").MustInput("Hello").MustType(input.Enter)
	v.MustElementR("li[data-message-role=assistant]", "Answer to: Hello")
	assert.Equal(t, "guest", v.Received()[0].Mode)

	v.Configure(func(o *standin.Options) { o.LoggedOut, o.OnSend = false, "throttled" })
	v.ask("Again")
	v.MustElementR("[role=dialog]", "Too many requests")
	assert.Len(t, v.Received(), 1)

	v.MustNavigate(home+"c/unknown").MustElementR("[role=alert]", "Could not load")
}

func testUnseen(t *testing.T, open opener) {
	v := open(t, standin.Options{OnSend: "unseen"})
	v.ask("Hello")
	v.MustElement(editor + " p.placeholder")
	require.Len(t, v.Received(), 1)
	assert.Equal(t, home, v.MustInfo().URL)
	assert.False(t, v.MustHas(`a[href^="/c/"]`))
	chat := v.MustReload().MustElement(`a[href^="/c/"]`)
	v.leaveBy(func() { chat.MustClick() })
	assert.Equal(t, "Answer to: Hello", v.copyAnswer())
}

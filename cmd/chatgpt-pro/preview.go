package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"

	"chatgpt-pro/internal/consult"
)

func (a *app) dryRun(service *consult.Service, request consult.Request) error {
	preview, err := service.Preview(a.ctx, request)
	if err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.print(map[string]any{"dryRun": true, "sent": "no", "result": preview}, nil)
	}
	var shown view
	showPreview(&shown, preview)
	return a.write(shown.aligned() + "\nNothing was sent. The message would be:\n\n" + preview.Message + "\n")
}

func showPreview(v *view, preview *consult.Preview) {
	v.line("To\t%s", cmp.Or(preview.Room.ConversationURL, "a new chat"))
	v.line("Level\t%s", cmp.Or(preview.Desired.Level, "as it is"))
	v.line("Message\t%d tokens, %s", preview.MessageTokens, map[string]string{"typed": "pasted", "file": "as a file"}[preview.Delivery])
	for _, file := range preview.Files {
		v.line("Attachment\t%s, %d bytes, scan: %s", file.Name, file.Bytes, file.Scan)
	}
	if preview.Bundle != nil {
		showBundle(v, *preview.Bundle)
	}
	for _, warning := range preview.Warnings {
		v.line("Warning\t%s", warning)
	}
}

// askConsent puts the question to the person at the terminal. Anything but a yes is a no.
func (a *app) askConsent(preview *consult.Preview) consult.Consent {
	var shown view
	showPreview(&shown, preview)
	fmt.Fprint(os.Stderr, printable(shown.aligned()), "\nSend this to ChatGPT? [y]es, [n]o, or [a]lways for this repository: ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-a.ctx.Done():
		return consult.Refused
	case answer := <-typed:
		return map[string]consult.Consent{"y": consult.Once, "yes": consult.Once, "a": consult.Always, "always": consult.Always}[answer]
	}
}

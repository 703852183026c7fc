package consult

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

const (
	mostOutputs = 20
	// A report must stand still for this many quiet periods, since nothing else marks its end.
	reportQuietPeriods = 10
)

// withOutputs returns the answer with its report in place of its text, and saves its files and images.
func (d *driver) withOutputs(ctx context.Context, answer *chatgpt.Answer) (*chatgpt.Answer, error) {
	outputs, err := d.page.Outputs(ctx, d.anchor())
	if err != nil {
		return nil, err
	}
	research := d.run.Desired.Tool == chatgpt.DeepResearch
	if outputs.Research || outputs.Frame && (research || strings.TrimSpace(answer.Markdown) == "") || research && onlyAnnounces(answer.Markdown) {
		d.say("waiting for the research report")
		d.photographed = false
		report, err := d.page.AwaitReport(ctx, d.anchor(), reportQuietPeriods*d.Settings.QuietPeriod)
		if !outputs.Frame && fault.Is(err, "response.unreadable") {
			return nil, onlyReplied(d.redact(answer.Markdown), d.run.RunID)
		}
		return report, err
	}
	if research {
		d.warn("there is no report yet: this is ChatGPT's reply, which may be a question for you")
	}
	if outputs.Frame {
		answer.Lost = append(answer.Lost, "What an embedded app shows is at "+d.run.Room.ConversationURL)
	}
	d.run.Response.Files = nil
	if total := len(outputs.Files) + outputs.Images; total > mostOutputs {
		answer.Lost = append(answer.Lost, fmt.Sprintf("Only %d of %d generated files were saved.", mostOutputs, total))
	}
	for index := range min(len(outputs.Files)+outputs.Images, mostOutputs) {
		name, data, err := d.fetchOutput(ctx, outputs, index)
		if err == nil && len(data) > 0 {
			err = d.keepOutput(name, data)
		} else if err == nil {
			answer.Lost = append(answer.Lost, fmt.Sprintf("%s could not be saved; it is at %s", name, d.run.Room.ConversationURL))
		}
		if err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(answer.Markdown) == "" {
		for _, file := range d.run.Response.Files {
			answer.Markdown += fmt.Sprintf("[%s](<files/%s>)\n", file.Name, file.Name)
		}
	}
	return answer, nil
}

// onlyAnnounces reports whether a reply to a request for research is neither a question back nor the report itself.
func onlyAnnounces(reply string) bool {
	return len(reply) < 1500 && !strings.ContainsAny(reply, "?？؟")
}

// onlyReplied quotes a reply that no report followed. It may be a request, a refusal or a promise, and only a reader can tell which.
func onlyReplied(reply, runID string) error {
	return fault.New("response.unreadable", fmt.Sprintf("no research report has come; ChatGPT only replied %q", strings.TrimSpace(reply)),
		"unless that promises a report, run chatgpt-pro runs cancel "+runID+" and reply in the same room")
}

func (d *driver) fetchOutput(ctx context.Context, outputs chatgpt.Outputs, index int) (name string, data []byte, err error) {
	if image := index - len(outputs.Files); image >= 0 {
		data, err = d.page.Image(ctx, d.anchor(), image)
		format, isImage := strings.CutPrefix(http.DetectContentType(data), "image/")
		if name = fmt.Sprintf("image-%d", image+1); isImage {
			name += "." + format
		}
		return name, data, err
	}
	dir := filepath.Join(d.Settings.Home, "state", "downloads")
	err = store.Locked(ctx, dir, func() (err error) {
		defer func() { _ = os.RemoveAll(dir) }()
		if err = store.MkdirAll(dir); err == nil {
			data, err = d.page.Download(ctx, d.anchor(), index, dir)
		}
		return err
	})
	return outputs.Files[index], data, err
}

var unsafeInName = lazy.Regexp(`[^\pL\pN._ -]+|^[. -]+|[. ]+$`)

// keepOutput saves a file under a name that is safe on any system, whatever ChatGPT called it.
func (d *driver) keepOutput(name string, data []byte) error {
	safe := []rune(unsafeInName().ReplaceAllString(name, "_"))
	name = string(safe[max(0, len(safe)-60):])
	files := &d.run.Response.Files
	if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") || slices.ContainsFunc(*files, func(other runs.Generated) bool { return strings.EqualFold(other.Name, name) }) {
		name = fmt.Sprintf("%d-%s", len(*files)+1, name)
	}
	if err := d.run.Keep("files/"+name, filepath.Join("files", name), data); err != nil {
		return err
	}
	*files = append(*files, runs.Generated{Name: name, Path: d.run.Artifacts["files/"+name], Bytes: len(data), SHA256: store.Hash(data)})
	d.say("saved %s", d.run.Artifacts["files/"+name])
	return nil
}

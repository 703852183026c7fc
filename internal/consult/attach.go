package consult

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

func (d *driver) attachFiles(ctx context.Context) error {
	for i := range d.run.Upload.Files {
		file := &d.run.Upload.Files[i]
		// The browser would attach a missing file as an empty one, without a word.
		path := d.run.Artifacts["uploads/"+file.Name]
		data, err := os.ReadFile(path)
		if err != nil || store.Hash(data) != file.SHA256 {
			return fault.New("input.attachment_file_missing", "the scanned copy of "+file.Name+" was removed or changed, so nothing was sent", "run the command again")
		}
		d.say("uploading %s (%d bytes)", file.Name, file.Bytes)
		if err = d.page.Attach(ctx, path); fault.Is(err, "input.attachment_duplicate") {
			err = d.attachDuplicate(ctx, file, data, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// attachDuplicate deals with content that the site has seen. A file of ours is made
// different. The user's is never altered, so it is left out only if this conversation has it.
func (d *driver) attachDuplicate(ctx context.Context, file *runs.File, data []byte, refusal error) error {
	if file.Role != "upload" {
		data = fmt.Appendf(data, "\n<!-- chatgpt-pro run %s -->\n", d.run.MessageAnchor.Token)
		file.Bytes, file.SHA256 = len(data), store.Hash(data)
		if err := d.run.Keep("uploads/"+file.Name, filepath.Join("uploads", file.Name), data); err != nil {
			return err
		}
		return d.page.Attach(ctx, d.run.Artifacts["uploads/"+file.Name])
	}
	earlier, _, err := d.Runs.Survey(runs.Filter{ProjectID: d.run.Project.ID, Limit: 200})
	if err != nil {
		return err
	}
	for _, run := range earlier {
		same := slices.IndexFunc(run.Upload.Files, func(other runs.File) bool { return other.SHA256 == file.SHA256 && other.Skipped == "" })
		if same >= 0 && run.Sent == runs.SentYes && run.Work.ConversationID != "" && run.Work.ConversationID == d.run.Work.ConversationID {
			file.Skipped = "this conversation already has it as " + run.Upload.Files[same].Name
			d.warn(file.Name + " was not attached again: " + file.Skipped)
			return nil
		}
	}
	return refusal
}

func (d *driver) attachedNames() (names []string) {
	for _, file := range d.run.Upload.Files {
		if file.Skipped == "" {
			names = append(names, file.Name)
		}
	}
	return names
}

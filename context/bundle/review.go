package bundle

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/diff"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/repo"
)

const (
	largestDiffed = 4 << 20 // either side of a diff against a revision
	diffsAtOnce   = 64      // bounds the old texts in memory
)

// addDiffs lists a diff for each wanted file that differs from the revision.
func (j *job) addDiffs(ctx context.Context) error {
	if j.Diff == "" {
		return nil
	}
	changes, err := j.repo.Changes(ctx, j.Diff)
	if err != nil {
		return err
	}
	if j.commit == "" && j.Diff == "HEAD" {
		return fault.New("repo.revision_unknown", `cannot compare with "HEAD": `+j.root+" has no commit", "leave out --diff, or name a repository with -C")
	}
	var secretBlobs []string
	for _, change := range changes {
		wasSecret := secrets.IsSecretPath(change.OldPath)
		if change.OldPath != "" {
			j.oldPaths = append(j.oldPaths, change.OldPath)
		}
		// Moving a file out of an excluded folder does not bring its old text along.
		if moved := change.Path != "" && change.Path != change.OldPath; moved && (j.filter.excludes(change.OldPath) || isToolState(change.OldPath)) {
			change.OldPath, change.Blob = "", ""
		}
		if wasSecret && change.Path == "" {
			secretBlobs = append(secretBlobs, change.Blob)
		}
		e := j.newDiff(change)
		if wasSecret {
			e.Context.Reason = secretPath
		}
		i, listed := j.find(change.Path)
		if listed && wasSecret {
			j.files[i].Context.Reason = secretPath
		}
		if listed {
			j.files[i].raise(reviewed)
		}
		if !isToolState(e.source) && (j.filter.wants(e.source) || listed && j.files[i].tier == named) {
			j.diffs = append(j.diffs, e)
		}
	}
	slices.SortStableFunc(j.diffs, func(a, b *entry) int { return strings.Compare(a.source, b.source) })
	return cmp.Or(j.noteSecretContents(ctx, secretBlobs), j.traceOldTexts(ctx))
}

func (j *job) newDiff(change repo.Change) *entry {
	e := &entry{source: cmp.Or(change.Path, change.OldPath), change: &change, limit: largestDiffed, worth: worth{tier: reviewed}}
	e.Change, e.Context = modified, Placement{Reason: included, Diff: true}
	if change.Path == "" {
		// git calls a file deleted when it cannot look into its folder.
		if i, listed := j.find(change.OldPath); listed && j.files[i].Context.Reason == unreadable {
			e.Context.Reason = unreadable
		} else {
			e.Change = removed
		}
		return e
	}
	if change.OldPath == "" {
		e.Change = added
	}
	file := repo.File{Path: change.Path}
	if i, listed := j.find(change.Path); listed {
		file.Kind = j.files[i].kind
	}
	if e.info, e.Context.Reason = j.inspect(file); e.info != nil {
		e.Bytes = e.info.Size()
	}
	if e.in() && e.Bytes > e.limit {
		e.Context.Reason = overFileLimit
	}
	return e
}

// noteSecretContents catches a secret file that was moved without telling git.
func (j *job) noteSecretContents(ctx context.Context, ids []string) error {
	blobs, err := j.repo.Blobs(ctx, ids, largestDiffed)
	j.secretContents = map[[sha256.Size]byte]bool{}
	for _, blob := range blobs {
		j.secretContents[sha256.Sum256(blob)] = len(bytes.TrimSpace(blob)) > 0
	}
	return err
}

// withOldTexts visits diffs in batches, each with the contents that it had at the revision.
func (j *job) withOldTexts(ctx context.Context, diffs []*entry, visit func([]*entry, map[string][]byte) error) error {
	for batch := range slices.Chunk(diffs, diffsAtOnce) {
		var ids []string
		for _, e := range batch {
			ids = append(ids, e.change.Blob)
		}
		blobs, err := j.repo.Blobs(ctx, ids, largestDiffed)
		if err != nil {
			return err
		}
		if err := visit(batch, blobs); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) chooseDiffs(ctx context.Context, admit func(*entry) error) error {
	return j.withOldTexts(ctx, byWorth(j.diffs), func(batch []*entry, blobs map[string][]byte) error {
		return inOrder(ctx, batch, func(e *entry) { e.Context.Reason = j.loadDiff(e, blobs) }, admit)
	})
}

// loadDiff compares whole texts that are already redacted: a hunk could cut a secret from what gives it away.
func (j *job) loadDiff(e *entry, blobs map[string][]byte) Reason {
	var oldText, newText []byte
	var reason Reason
	if e.change.OldPath != "" {
		raw, fetched := blobs[e.change.Blob]
		if !fetched {
			return overFileLimit
		}
		if oldText, reason = j.decode(raw); reason != included {
			return reason
		}
	}
	if e.change.Path != "" {
		raw, reason := j.read(e)
		if reason == included {
			newText, reason = j.decode(raw)
		}
		if reason != included {
			return reason
		}
	}
	gate := j.Gate.Knowing(e.traces, j.Gate.Traces(e.change.Path, newText))
	before, after := j.side(gate, e.change.OldPath, oldText), j.side(gate, e.change.Path, newText)
	body := compare(before, after)
	if given, known := j.Given[e.key()]; known && given == string(body) {
		return alreadyGiven
	}
	if secrets.HasMarker(body) {
		e.findingsInBody = slices.Concat(before.findings, after.findings)
	}
	e.setDiff("Diff", body)
	if e.Lines = countLines(body); j.Remember {
		e.text = string(body)
	}
	return included
}

func (e *entry) setDiff(title string, body []byte) {
	e.section = newSection(title+": "+printable(e.Path), "diff", body)
	e.Tokens, e.cost, e.Context.Diff = e.count(), int64(len(body)), true
}

// side is one end of a diff, redacted. An absent one has no name.
type side struct {
	name     string
	text     []byte
	findings []secrets.Finding
}

func (j *job) side(gate *secrets.Gate, source string, decoded []byte) side {
	name, inName := j.redactName(source)
	redacted, inText := gate.Redact(name, decoded)
	return side{name, redacted, append(inName, inText...)}
}

func compare(before, after side) []byte {
	if body := diff.Unified(before.name, after.name, before.text, after.text); len(body) > 0 {
		return body
	}
	return []byte("only the mode, the encoding or a redacted value changed\n")
}

// revision is Diff as it may be shown.
func (j *job) revision() string {
	if j.Diff == "" {
		return ""
	}
	return j.shown(j.Diff)
}

func (j *job) shown(typed string) string {
	redacted, _ := j.redactName(typed)
	return redacted
}

func (j *job) missedDiffs() []*entry {
	return slices.DeleteFunc(slices.Clone(j.diffs), func(e *entry) bool { return e.in() || e.Context.Reason == alreadyGiven })
}

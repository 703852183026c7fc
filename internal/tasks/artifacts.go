package tasks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
)

const maxArtifactBytes = 1 << 20

// TaskFile is a file that a task or a result names.
type TaskFile struct {
	Path  string `json:"path" jsonschema:"From the workspace's root, with forward slashes."`
	Role  string `json:"role,omitempty" jsonschema:"context, artifact or result."`
	Bytes int    `json:"bytes,omitempty" jsonschema:"Ignored: an artifact's size is measured."`
}

// TaskArtifact is a file as it was when its task ended. Bytes and SHA256 are of the kept copy, which is redacted.
type TaskArtifact struct {
	Path   string `json:"path"`
	Role   string `json:"role"`
	Bytes  int    `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// resolveFiles names each file from the repository's root, since the workspaces of a project share its tasks.
func resolveFiles(ctx context.Context, w *workspace.Workspace, given []TaskFile, role string) ([]TaskFile, error) {
	if len(given) > maxFiles {
		return nil, fault.New("task.too_large", fmt.Sprintf("more than %d files are named", maxFiles), "name fewer")
	}
	files := []TaskFile{}
	for _, file := range given {
		name, err := w.Resolve(ctx, file.Path)
		if err := cmp.Or(err, checkChoice("role", file.Role, "context", "artifact", "result")); err != nil {
			return nil, err
		}
		if file.Path == "" || !utf8.ValidString(name) || w.Redact("", name) != name {
			return nil, invalid("a file's path is empty, is not UTF-8, or holds a secret")
		}
		files = append(files, TaskFile{Path: path.Join(w.Prefix, name), Role: cmp.Or(file.Role, role)})
	}
	return files, nil
}

// reach turns a path from the repository's root into one of the workspace, if it is in sight there.
func reach(ctx context.Context, w *workspace.Workspace, fromRoot string) (string, error) {
	name, err := filepath.Rel(path.Clean(w.Prefix), fromRoot)
	if err != nil || !filepath.IsLocal(name) {
		return "", workspace.Invisible(fromRoot)
	}
	return w.Resolve(ctx, filepath.ToSlash(name))
}

func readArtifacts(ctx context.Context, w *workspace.Workspace, given []TaskFile) (artifacts []TaskArtifact, contents [][]byte, err error) {
	files, err := resolveFiles(ctx, w, given, "result")
	if err != nil {
		return nil, nil, err
	}
	artifacts = []TaskArtifact{}
	for _, file := range files {
		name, err := reach(ctx, w, file.Path)
		if err != nil {
			return nil, nil, err
		}
		content, err := readRedacted(w, name)
		if err != nil {
			return nil, nil, err
		}
		artifacts, contents = append(artifacts, TaskArtifact{file.Path, file.Role, len(content), store.Hash(content)}), append(contents, content)
	}
	return artifacts, contents, nil
}

func readRedacted(w *workspace.Workspace, name string) ([]byte, error) {
	// Opening a pipe would wait for a writer.
	if info, err := w.Root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, workspace.Invisible(name)
	}
	file, err := w.Root.Open(name)
	if err != nil {
		return nil, fault.Wrap(err, "task.invalid", "cannot read the artifact", "check the file's permissions")
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxArtifactBytes+1))
	if len(content) > maxArtifactBytes {
		return nil, fault.New("task.too_large", "the artifact "+name+" is over 1 MiB", "name it in the summary instead")
	}
	disclosed, notText := w.Disclose(name, content)
	if err = cmp.Or(err, notText); err != nil {
		return nil, fault.Wrap(err, "task.invalid", "the artifact "+name+" cannot be read as text", "name it in the summary instead")
	}
	return disclosed.Bytes, nil
}

func (b book) copyPath(sha256 string) string { return b.path(filepath.Join("artifacts", sha256)) }

func (b book) keepCopies(contents [][]byte) error {
	for _, content := range contents {
		if err := store.Save(b.copyPath(store.Hash(content)), content); err != nil {
			return err
		}
	}
	return nil
}

// ArtifactArgs names an artifact of a result.
type ArtifactArgs struct {
	TaskArgs
	Path string `json:"path,omitempty" jsonschema:"An artifact's path, as the result gives it. Default: the first."`
	PageArgs
}

// TaskArtifactPage is a part of an artifact's text.
type TaskArtifactPage struct {
	Artifact TaskArtifact `json:"artifact"`
	Content  string       `json:"content"`
	// FileChanged means that the workspace's file is now different, or gone.
	FileChanged bool `json:"file_changed"`
	NextOffset  int  `json:"next_offset,omitempty"`
}

// FetchArtifact returns an artifact as it was when its task ended, checked against the signed hash.
func FetchArtifact(ctx context.Context, w *workspace.Workspace, args ArtifactArgs) (reply TaskArtifactPage, err error) {
	b, err := peekBook(w)
	if err != nil {
		return reply, err
	}
	finished, err := b.result(args.TaskID)
	if err != nil {
		return reply, err
	}
	artifacts := finished.Result.Artifacts
	at := slices.IndexFunc(artifacts, func(a TaskArtifact) bool { return args.Path == "" || a.Path == path.Clean(args.Path) })
	if at < 0 {
		return reply, fault.New("task.artifact_not_found", "the task's result has no such artifact", "the result lists its artifacts")
	}
	artifact := artifacts[at]
	name, err := reach(ctx, w, artifact.Path)
	if err != nil {
		return reply, err
	}
	content, err := os.ReadFile(b.copyPath(artifact.SHA256))
	if err != nil || store.Hash(content) != artifact.SHA256 {
		return reply, fault.New("task.artifact_altered", "the kept copy of "+artifact.Path+" is gone, or does not match its signed hash", "do not rely on it; read the file itself")
	}
	// A secret that was allowed when the copy was made may no longer be.
	kept, err := w.Disclose(name, content)
	if err != nil {
		return reply, err
	}
	current, err := readRedacted(w, name)
	reply = TaskArtifactPage{Artifact: artifact, FileChanged: err != nil || store.Hash(current) != artifact.SHA256}
	reply.Content, reply.NextOffset, err = textPage(string(kept.Text), args.Offset)
	return reply, err
}

func textPage(whole string, offset int) (part string, next int, err error) {
	if offset < 0 || offset > len(whole) || offset < len(whole) && !utf8.RuneStart(whole[offset]) {
		return "", 0, invalid("offset is not the next_offset of a page")
	}
	rest := whole[offset:]
	for size := maxJSONBytes / 2; ; size /= 2 {
		end := min(size, len(rest))
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		if part = rest[:end]; !fits(part) {
			continue
		}
		if end == len(rest) {
			return part, 0, nil
		}
		return part, offset + end, nil
	}
}

package consult

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/text"
	"chatgpt-pro/runs"
)

// parcel is everything that a question takes out of the machine. Nothing enters it unscanned.
type parcel struct {
	gate     *secrets.Gate
	root     string
	token    string
	sections []string
	files    []attachment
	findings []secrets.Finding
	warnings []string
	bundle   *bundle.Summary
	// given is what the conversation will know of the repository once this has arrived.
	given given
}

type attachment struct {
	runs.File
	data []byte
}

func (s *Service) newParcel() *parcel {
	token := make([]byte, 5)
	_, _ = rand.Read(token)
	return &parcel{gate: s.Gate, root: s.Root, token: hex.EncodeToString(token)}
}

func (p *parcel) message() string {
	return chatgpt.Marker(p.token) + "\n" + strings.Join(p.sections, "\n\n")
}

// pack adds what the user supplied. It is never altered, so a finding blocks the call.
func (p *parcel) pack(request Request) error {
	prompt, err := ReadText(strings.NewReader(request.Prompt), "the prompt")
	if err != nil {
		return err
	}
	if strings.TrimSpace(prompt) == "" {
		return fault.New("input.prompt_required", "the prompt is empty", `pass it as an argument, with --prompt-file, or as "-" to read standard input`)
	}
	p.findings = p.gate.Scan("prompt", []byte(prompt))
	p.sections = []string{strings.TrimRight(strings.TrimLeft(prompt, "\n"), " \t\n")}
	if request.ContextFile != "" {
		content, err := ReadTextFile(request.ContextFile)
		if err != nil {
			return err
		}
		p.inline(request.ContextFile, cmp.Or(request.ContextLabel, p.label(request.ContextFile)), content)
	}
	if request.ContextDir != "" {
		if err := p.inlineDir(request.ContextDir); err != nil {
			return err
		}
	}
	for i, path := range request.UploadFiles {
		if !slices.Contains(request.UploadFiles[:i], path) {
			if err := p.upload(path); err != nil {
				return err
			}
		}
	}
	return secrets.Blocked(p.findings)
}

// label names a file without giving away the folders above the repository.
func (p *parcel) label(path string) string {
	if relative, err := filepath.Rel(p.root, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(path)
}

// scanFile checks a file's label, and its content under each of its names, since some rules go by the name.
func (p *parcel) scanFile(path, label string, data []byte) {
	shown, found := p.gate.Redact("a file's name", []byte(label))
	for _, name := range p.namesOf(path) {
		for _, finding := range p.gate.ScanPath(name) {
			redacted, _ := p.gate.Redact("a file's name", []byte(name))
			finding.File = string(redacted)
			found = append(found, finding)
		}
		for _, finding := range p.gate.Scan(name, data) {
			finding.File = string(shown)
			found = append(found, finding)
		}
	}
	seen := map[secrets.Finding]bool{}
	for _, finding := range found {
		if !seen[finding] {
			seen[finding], p.findings = true, append(p.findings, finding)
		}
	}
}

// namesOf returns where a file really is and, for a link, where the link is: from the root, if they are below it.
func (p *parcel) namesOf(path string) (names []string) {
	dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
	target, _ := filepath.EvalSymlinks(path) // a pipe has none
	for _, name := range []string{cmp.Or(target, path), filepath.Join(cmp.Or(dir, filepath.Dir(path)), filepath.Base(path))} {
		if relative, err := filepath.Rel(p.root, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		names = append(names, filepath.ToSlash(name))
	}
	return slices.Compact(names)
}

func (p *parcel) inline(path, label, content string) {
	p.scanFile(path, label, []byte(content))
	if strings.TrimSpace(content) == "" {
		p.warnings = append(p.warnings, label+" is empty, so it adds no context")
	}
	p.sections = append(p.sections, "## Context: "+strings.Join(strings.Fields(label), " ")+"\n\n"+text.Fenced(content))
}

// contextDirFiles are read from --context-dir, each only within its budget of characters.
var contextDirFiles = []struct {
	name   string
	budget int
}{
	{"codex-session-digest.md", 12_000}, {"chatgpt-history.md", 200_000}, {"repo-context.md", 1_500_000},
	{"manifest.json", 8_000}, {"diff.patch", 20_000}, {"test-output.txt", 20_000},
}

func (p *parcel) inlineDir(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fault.New("input.file_missing", dir+" is not a folder", "check the path given to --context-dir")
	}
	var names, found, inlined []string
	for _, file := range contextDirFiles {
		path := filepath.Join(dir, file.name)
		names = append(names, file.name)
		// The manifest only stands in for a context that is absent or too large.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || file.name == "manifest.json" && slices.Contains(inlined, "repo-context.md") {
			continue
		}
		found = append(found, file.name)
		content, err := ReadTextFile(path)
		if err != nil && !fault.Is(err, "input.too_large") {
			return err
		}
		if err != nil || text.Length(content) > file.budget {
			p.warnings = append(p.warnings, fmt.Sprintf("%s was left out: it is over its budget of %d characters; pass it with --upload-file", file.name, file.budget))
			continue
		}
		inlined = append(inlined, file.name)
		p.inline(path, file.name, content)
	}
	if len(found) == 0 {
		return fault.New("input.context_dir_empty", dir+" has none of "+strings.Join(names, ", "), "use --context-file or --upload-file for other files")
	}
	return nil
}

func (p *parcel) upload(path string) error {
	data, err := readUpload(path)
	if err != nil {
		return err
	}
	p.scanFile(path, p.label(path), data)
	file := runs.File{Name: filepath.Base(path), Role: "upload", Source: path, Scan: "clean"}
	if !isText(data) {
		file.Scan = "binary"
		p.warnings = append(p.warnings, file.Name+" is binary, so the secret scan could not look inside it")
	}
	p.attach(file, data)
	return nil
}

// attach gives the file a name that the site has not seen, because it renames those that it has.
func (p *parcel) attach(file runs.File, data []byte) {
	p.files = append(p.files, attachment{stamped(file, p.token, len(p.files), data), data})
}

func stamped(file runs.File, token string, place int, data []byte) runs.File {
	extension := filepath.Ext(file.Name)
	stem := []rune(strings.TrimSuffix(file.Name, extension))
	file.Name = fmt.Sprintf("%s-%s%d%s", string(stem[:min(len(stem), 50)]), token[:5], place, extension)
	file.Bytes, file.SHA256 = len(data), store.Hash(data)
	return file
}

func (p *parcel) tooLongToPaste() bool { return text.Length(p.message()) > chatgpt.MaxPasteLength }

func (p *parcel) checkFileCount() error {
	count := len(p.files)
	if p.tooLongToPaste() {
		count++
	}
	if count > chatgpt.MaxFiles {
		return fault.New("input.too_many_files", fmt.Sprintf("the message would have %d attachments, and ChatGPT takes %d", count, chatgpt.MaxFiles), "attach fewer files")
	}
	return nil
}

package bundle

import (
	"maps"
	"path"
	"slices"
	"time"

	"chatgpt-pro/context/secrets"
)

const manifestVersion = 1

// Reason says why a file's text is, or is not, in the bundle.
type Reason string

const (
	included      Reason = "included"
	overFileLimit Reason = "max_file_bytes"
	overTotal     Reason = "max_total_bytes"
	secretPath    Reason = "secret_path"
	binary        Reason = "binary"
	notUTF8       Reason = "not_utf8"
	symlink       Reason = "symlink"
	submodule     Reason = "submodule"
	notRegular    Reason = "not_regular_file"
	unreadable    Reason = "unreadable"
	deleted       Reason = "deleted"
	notCheckedOut Reason = "sparse_checkout"
	toolState     Reason = "tool_state"
)

var explanations = map[Reason]string{
	overFileLimit: "larger than the limit for one file",
	overTotal:     "no room was left within the limit for all files",
	secretPath:    "the name is that of a file which holds secrets",
	binary:        "binary, or UTF-16 without a byte order mark",
	notUTF8:       "text in an encoding other than UTF-8 or UTF-16",
	symlink:       "a symbolic link, or behind one",
	submodule:     "another git repository",
	notRegular:    "a folder, pipe, socket or device",
	unreadable:    "could not be read",
	deleted:       "tracked by git, but deleted from the working tree",
	notCheckedOut: "outside the sparse checkout",
	toolState:     "chatgpt-pro's own records",
}

// Manifest is manifest.json.
type Manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	ID            string       `json:"id"`
	CreatedAt     string       `json:"createdAt"`
	RepoRoot      string       `json:"repoRoot"`
	Commit        string       `json:"commit,omitempty"`
	MaxFileBytes  int64        `json:"maxFileBytes"`
	MaxTotalBytes int64        `json:"maxTotalBytes"`
	ContextFile   string       `json:"contextFile"`
	ContextSHA256 string       `json:"contextSha256"`
	ContextBytes  int64        `json:"contextBytes"`
	SecurityScan  SecurityScan `json:"securityScan"`
	LOC           LOC          `json:"loc"`
	Files         []File       `json:"files"` // by path
	Directories   []Directory  `json:"directories"`
}

// SecurityScan is what the secret gate did. Every finding was redacted.
type SecurityScan struct {
	OK             bool              `json:"ok"` // nothing needed redacting
	FilesChecked   int               `json:"filesChecked"`
	ContentScanned int               `json:"contentScanned"`
	Skipped        int               `json:"skipped"` // left out, so not scanned
	Findings       []secrets.Finding `json:"findings"`
}

// LOC is the size of all listed files. Only text within MaxFileBytes has its lines counted.
type LOC struct {
	Files  int        `json:"files"`
	Bytes  int64      `json:"bytes"`
	Lines  int        `json:"lines"`
	ByFile []FileSize `json:"byFile,omitempty"`
}

// FileSize is one file's share of LOC.
type FileSize struct {
	Path  string `json:"file"`
	Bytes int64  `json:"bytes"`
	Lines int    `json:"lines"`
}

// File is one path that git sees.
type File struct {
	Path  string `json:"file"`
	Bytes int64  `json:"bytes"`
	Lines int    `json:"lines"`
	// SHA256 is that of an included file, or of its redacted text: a secret could be guessed from the original's.
	SHA256 string `json:"sha256,omitempty"`
	// NoFinalNewline says that the newline after the last line is the bundle's and not the file's.
	NoFinalNewline bool      `json:"noFinalNewline,omitempty"`
	Context        Placement `json:"context"`
}

// Placement locates a file's body in repo-context.md. Lines end with LF and
// count from 1; the range is inclusive, so an empty file ends at StartLine-1.
type Placement struct {
	Included  bool   `json:"included"`
	StartLine int    `json:"startLine,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	Reason    Reason `json:"reason"`
}

// Directory totals the files at any depth below a folder, and spans the bodies of those included.
type Directory struct {
	Path      string `json:"path"`
	Files     int    `json:"files"`
	Lines     int    `json:"lines"`
	Bytes     int64  `json:"bytes"`
	StartLine int    `json:"startLine,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
}

func newManifest(b *Bundle, root string, at time.Time, opts Options) Manifest {
	return Manifest{
		SchemaVersion: manifestVersion, ID: b.ID, CreatedAt: at.UTC().Format("2006-01-02T15:04:05.000Z"),
		RepoRoot: root, MaxFileBytes: opts.MaxFileBytes, MaxTotalBytes: opts.MaxTotalBytes, ContextFile: b.ContextPath,
		SecurityScan: SecurityScan{Findings: []secrets.Finding{}}, Files: []File{}, Directories: []Directory{},
	}
}

// total derives the sums from Files.
func (m *Manifest) total() {
	directories := map[string]Directory{}
	for _, file := range m.Files {
		m.LOC.Bytes += file.Bytes
		m.LOC.Lines += file.Lines
		m.LOC.ByFile = append(m.LOC.ByFile, FileSize{file.Path, file.Bytes, file.Lines})
		for dir := file.Path; dir != path.Dir(dir); {
			dir = path.Dir(dir)
			directories[dir] = directories[dir].with(dir, file)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(directories)) {
		m.Directories = append(m.Directories, directories[dir])
	}
	m.LOC.Files = len(m.Files)
	scan := &m.SecurityScan
	scan.OK, scan.FilesChecked, scan.ContentScanned = len(scan.Findings) == 0, len(m.Files), m.includedCount()
	scan.Skipped = scan.FilesChecked - scan.ContentScanned
}

func (d Directory) with(dir string, file File) Directory {
	d.Path = dir
	d.Files++
	d.Lines += file.Lines
	d.Bytes += file.Bytes
	if file.Context.Included {
		if d.StartLine == 0 {
			d.StartLine = file.Context.StartLine
		}
		d.EndLine = file.Context.EndLine
	}
	return d
}

func (m *Manifest) includedCount() (count int) {
	for _, file := range m.Files {
		if file.Context.Included {
			count++
		}
	}
	return count
}

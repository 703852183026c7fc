//go:build linux || darwin

package change

import (
	"bytes"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// countNames returns how many hard links a file has.
func countNames(file *os.File) int {
	var status unix.Stat_t
	if unix.Fstat(int(file.Fd()), &status) != nil {
		return 1
	}
	return int(status.Nlink)
}

// copyAttributes reports whether it could give a copy the owner and the extended attributes of its original, and the two have the same flags.
// On Linux the attributes include the access lists.
func copyAttributes(copied, original *os.File) (kept bool) {
	to, from := int(copied.Fd()), int(original.Fd())
	var has, wants unix.Stat_t
	if unix.Fstat(to, &has) != nil || unix.Fstat(from, &wants) != nil {
		return false
	}
	kept = has.Uid == wants.Uid && has.Gid == wants.Gid || unix.Fchown(to, int(wants.Uid), int(wants.Gid)) == nil
	inherited, wanted := extendedAttributes(to), extendedAttributes(from)
	for name := range inherited {
		if _, stays := wanted[name]; !stays && unix.Fremovexattr(to, name) != nil {
			kept = false
		}
	}
	for name, value := range wanted {
		if had, ok := inherited[name]; ok && bytes.Equal(had, value) {
			continue
		}
		if value == nil || unix.Fsetxattr(to, name, value, 0) != nil {
			kept = false
		}
	}
	return kept && flagsOf(to) == flagsOf(from)
}

// extendedAttributes gives nil for a value that cannot be read. A disk that has none gives none.
func extendedAttributes(file int) map[string][]byte {
	const longest = 64 << 10 // Linux's limit, for the list and for a value
	buffer := make([]byte, longest)
	size, _ := unix.Flistxattr(file, buffer)
	attributes := map[string][]byte{}
	for name := range strings.FieldsFuncSeq(string(buffer[:max(size, 0)]), func(r rune) bool { return r == 0 }) {
		attributes[name] = nil
		if size, err := unix.Fgetxattr(file, name, buffer); err == nil {
			attributes[name] = bytes.Clone(buffer[:size])
		}
	}
	return attributes
}

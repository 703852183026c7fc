package store

import "path/filepath"

// Within reports whether path is root or below it, by their spelling alone.
func Within(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

package main

import (
	"errors"
	"os"
	"strings"
)

// dropEmptyVariables makes one that is empty mean the same as one that is not set, to kong too.
func dropEmptyVariables() {
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value == "" && strings.HasPrefix(name, "CHATGPT_") {
			_ = os.Unsetenv(name)
		}
	}
}

// anchorFolders keeps a relative folder the same for the processes that we start elsewhere.
func anchorFolders() (err error) {
	for _, name := range []string{"CHATGPT_PRO_HOME", "CHROME_USER_DATA_DIR"} {
		if folder := os.Getenv(name); folder != "" {
			err = errors.Join(err, os.Setenv(name, absolute(folder)))
		}
	}
	return err
}

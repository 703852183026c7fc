package command

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These strings go to the matcher alone, and are never run.
func TestDestructive(t *testing.T) {
	for _, command := range []string{"rm -rf /", `cd x && /bin/rm -r -f "$HOME"`, "rm -rf .git", "rm -rf ./*", "sudo make", "git -C x reset --hard HEAD", "git clean -xfd", "git push origin -f", "git checkout -- .", "mkfs.ext4 x", "dd if=x of=/dev/sda"} {
		assert.True(t, destructive(command), command)
	}
	for _, command := range []string{"rm -rf ./build", "rm *.o", "rm a; ls .", "grep -r shutdown .", "git clean -n", "git reset HEAD", "go test ./...", "dd if=x of=/dev/null"} {
		assert.False(t, destructive(command), command)
	}
}

package change

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const editAndMove = "*** Begin Patch\n*** Update File: a\n*** Move to: c\n@@\n-ONE\n+moved\n*** End Patch\n"

func TestExtendedAttributesStay(t *testing.T) {
	p := twoFiles(t)
	if err := unix.Setxattr(filepath.Join(p.w.Path, "a"), "user.tag", []byte("red"), 0); err != nil {
		t.Skip("this disk has no extended attributes:", err)
	}
	must(p.edit("a", "one", "ONE"))
	must(Patch(t.Context(), p.w, PatchArgs{editAndMove}))
	value := make([]byte, 8)
	size := must(unix.Getxattr(filepath.Join(p.w.Path, "c"), "user.tag", value))
	assert.Equal(t, "red", string(value[:size]))
}

func TestFlagsStay(t *testing.T) {
	const noDump = 0x40
	p := twoFiles(t)
	flagged := must(p.w.Root.Open("a"))
	defer func() { _ = flagged.Close() }()
	flags, _ := unix.IoctlGetUint32(int(flagged.Fd()), unix.FS_IOC_GETFLAGS)
	if err := unix.IoctlSetPointerInt(int(flagged.Fd()), unix.FS_IOC_SETFLAGS, int(flags|noDump)); err != nil {
		t.Skip("this disk has no flags:", err)
	}
	must(p.edit("a", "one", "ONE"))
	edited := must(p.w.Root.Open("a"))
	defer func() { _ = edited.Close() }()
	assert.EqualValues(t, noDump, flagsOf(int(edited.Fd())))
	p.holds("a", "ONE\n")
}

func TestTheOwnerAndTheSetIDBitsStay(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can give a file away")
	}
	p := twoFiles(t)
	require.NoError(t, p.w.Root.Chown("a", 1234, 5678))
	require.NoError(t, os.Chmod(filepath.Join(p.w.Path, "a"), 0o750|os.ModeSetgid))
	must(p.edit("a", "one", "ONE"))
	must(Patch(t.Context(), p.w, PatchArgs{editAndMove}))
	info := must(p.w.Root.Stat("c"))
	owner := info.Sys().(*syscall.Stat_t)
	assert.EqualValues(t, []uint32{1234, 5678}, []uint32{owner.Uid, owner.Gid})
	assert.Equal(t, 0o750|os.ModeSetgid, info.Mode())
}

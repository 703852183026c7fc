package change

import "golang.org/x/sys/unix"

// chosenFlags are those that chattr sets on a file that can be written: s, u, c, S, d, A, m, t and C. The disk sets the others.
const chosenFlags = 0x1 | 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x400 | 0x8000 | 0x800000

// flagsOf gives none on a disk that has no flags.
func flagsOf(file int) uint32 {
	flags, _ := unix.IoctlGetUint32(file, unix.FS_IOC_GETFLAGS)
	return flags & chosenFlags
}

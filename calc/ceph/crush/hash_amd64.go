//go:build !purego

package crush

import "golang.org/x/sys/cpu"

// hashBlock does what hashEach does. Hashing is most of CRUSH's work, and vectors make it several times faster.
func hashBlock(x, r uint32, ids, out *block, n int) {
	if cpu.X86.HasAVX2 {
		hashAVX2(x, r, ids, out)
	} else {
		hashEach(x, r, ids, out, n)
	}
}

//go:noescape
func hashAVX2(x, r uint32, ids, out *block)

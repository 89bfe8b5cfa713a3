//go:build !amd64 || purego

package crush

func hashBlock(x, r uint32, ids, out *block, n int) { hashEach(x, r, ids, out, n) }

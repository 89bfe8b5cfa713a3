//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is hash3 of hash.go for 16 ids. Each variable is two registers of eight lanes,
// so that one half computes while the other waits for its last result.

// a = (a - b - c) ^ (c shifted by n)
#define LINE(a, A, b, B, c, C, shift, n) \
	VPSUBD b, a, a; VPSUBD B, A, A; \
	shift $n, c, Y12; shift $n, C, Y13; \
	VPSUBD c, a, a; VPSUBD C, A, A; \
	VPXOR Y12, a, a; VPXOR Y13, A, A

#define ROUND(a, A, b, B, c, C, i, j, k) \
	LINE(a, A, b, B, c, C, VPSRLD, i); \
	LINE(b, B, c, C, a, A, VPSLLD, j); \
	LINE(c, C, a, A, b, B, VPSRLD, k)

// The third operand is always the hash, in Y10 and Y11.
#define MIX(a, A, b, B) \
	ROUND(a, A, b, B, Y10, Y11, 13, 8, 13); \
	ROUND(a, A, b, B, Y10, Y11, 12, 16, 5); \
	ROUND(a, A, b, B, Y10, Y11, 3, 10, 15)

#define FILL(value, a, A) \
	MOVL value, AX; VMOVD AX, X12; VPBROADCASTD X12, a; VMOVDQA a, A

// func hashAVX2(x, r uint32, ids, out *block)
TEXT ·hashAVX2(SB), NOSPLIT, $0-24
	MOVQ ids+8(FP), SI
	MOVQ out+16(FP), DI
	FILL(x+0(FP), Y0, Y1)            // a
	VMOVDQU (SI), Y2                 // b
	VMOVDQU 32(SI), Y3
	FILL(r+4(FP), Y4, Y5)            // c
	FILL($const_hashP, Y6, Y7)
	FILL($const_hashQ, Y8, Y9)
	FILL($const_hashSeed, Y10, Y11)
	VPXOR Y0, Y10, Y10
	VPXOR Y4, Y10, Y10
	VPXOR Y3, Y10, Y11
	VPXOR Y2, Y10, Y10

	MIX(Y0, Y1, Y2, Y3)
	MIX(Y4, Y5, Y6, Y7)
	MIX(Y8, Y9, Y0, Y1)
	MIX(Y2, Y3, Y6, Y7)
	MIX(Y8, Y9, Y4, Y5)

	VMOVDQU Y10, (DI)
	VMOVDQU Y11, 32(DI)
	VZEROUPPER
	RET

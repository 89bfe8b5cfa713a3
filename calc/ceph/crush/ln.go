package crush

import (
	"math/bits"
	"sync"
)

// straw2 rests on a fixed-point logarithm that Ceph reads from tables (src/crush/crush_ln_table.h).
// They follow formulas, with exceptions that change placements. The figures here are those exceptions,
// found by comparing the formulas with the tables of Ceph 16.2.15.

// usualExcess is how far entries 2 to 254 of the fine table lie above their formula, but for those in irregularExcess.
const usualExcess = 5493489664

var irregularExcess = map[int]uint64{
	56: 5349423536, 127: 978272901, 134: 3588789669, 181: 4007963589, 184: 5423282367, 188: 2201924427,
	193: 3829329171, 198: 2511158322, 199: 2670353280, 200: 3807665765, 207: 5045407031, 210: 4635559696,
	212: 3670382108, 225: 3209098745, 227: 1514328394, 228: 2662093655, 229: 561838844, 231: 3537203772,
	235: 4861921003, 236: 5281046906, 240: 2650193885, 241: 4203558265, 247: 362109528,

	0: 0, 1: 0, 203: 0, 216: 0, 222: 0, 233: 0, 237: 0, 238: 0, 239: 0, 243: 0, 244: 0,
	245: 0, 246: 0, 248: 0, 249: 0, 250: 0, 251: 0, 252: 0, 253: 0, 254: 0, 255: 0,
}

// log2 is floor(2^48·log2(1 + n/2^15)) for n below 2^15. Each squaring yields one bit, the same on every processor.
func log2(n int) (result uint64) {
	v := uint64(1<<15+n) << 48
	for range 48 {
		hi, lo := bits.Mul64(v, v)
		bit := hi >> 63
		result, v = result<<1|bit, hi
		if bit == 0 {
			v = hi<<1 | lo>>63
		}
	}
	return result
}

// lnTables are Ceph's RH, LH and LL. A table of every logarithm would be slower, as it overflows the processor's cache.
type lnTables struct {
	reciprocal, coarse [129]uint64
	fine               [256]uint64
}

var tables = sync.OnceValue(func() *lnTables {
	t := new(lnTables)
	for k := range t.coarse {
		t.reciprocal[k] = (1<<55 + 127 + uint64(k)) / (128 + uint64(k))
		t.coarse[k] = 1<<48 - 1<<32 // the last entry falls short of its formula
		if k < 128 {
			t.coarse[k] = log2(k << 8)
		}
	}
	for j := range t.fine {
		excess, irregular := irregularExcess[j]
		if !irregular {
			excess = usualExcess
		}
		t.fine[j] = log2(j) + excess
	}
	return t
})

// negativeLn is 2^48 − crush_ln(u).
func (t *lnTables) negativeLn(u uint16) uint64 {
	v := uint64(u) + 1
	doublings := uint64(bits.LeadingZeros16(uint16(v-v>>16))) & 15
	v <<= doublings
	k := v>>8 - 128
	return (doublings+1)<<44 - (t.coarse[k]+t.fine[uint8(v*t.reciprocal[k]>>48)])>>4
}

package crush

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// A draw carries its item's index in its low bits, so that the least draw names the first of the winners.
const (
	indexBits = 15
	maxItems  = 1 << indexBits
)

// node is a bucket ready to draw from, or an OSD.
type node struct {
	id       int32
	index    int32 // in the Placer's nodes
	kind     int   // osdKind, or a number for its type
	children []*node
	weights  []Item
	ids      []block     // what is hashed for each child
	divisors [][]divisor // straw2: by position, then by child
	even     bool        // straw2: all children weigh the same, and fit in one block
	straws   []uint64    // straw: by child
}

const osdKind = 0

// divisor divides by an item's weight with a multiplication, exactly for every value in negativeLn.
type divisor struct {
	factor uint64
	shift  uint64
	tag    uint64 // the item's index; without weight, also the greatest quotient
}

func newDivisor(weight Weight, index int) divisor {
	if weight == 0 {
		return divisor{tag: math.MaxUint64&^(maxItems-1) | uint64(index)}
	}
	// The factor is 2^(49+shift)/weight rounded up, which is exact for dividends below 2^49 (Granlund and Montgomery, 1994).
	shift := uint64(bits.Len32(uint32(weight) - 1))
	hi, lo := bits.Mul64(1<<49, 1<<shift)
	factor, rest := bits.Div64(hi, lo, uint64(weight))
	return divisor{factor: factor + min(rest, 1), shift: shift, tag: uint64(index)}
}

func (d *divisor) draw(ln uint64) uint64 {
	hi, _ := bits.Mul64(ln<<(64-49), d.factor)
	return hi>>(d.shift&63)<<indexBits | d.tag
}

// draw picks a child of a bucket that has any.
func (c *Chooser) draw(b *node, r uint32, position int) *node {
	if len(b.children) == 1 {
		return b.children[0]
	}
	if b.straws != nil {
		return c.drawStraw(b, r)
	}
	var hashes block
	if b.even {
		hashBlock(c.x, r, &b.ids[0], &hashes, len(b.children))
		if winner, sure := highest(hashes[:len(b.children)]); sure {
			return b.children[winner]
		}
	}
	least := uint64(math.MaxUint64)
	divisors := b.divisors[min(position, len(b.divisors)-1)]
	for i := range b.ids {
		n := min(len(divisors), lanes)
		hashBlock(c.x, r, &b.ids[i], &hashes, n)
		least = leastDraw(least, divisors[:n], &hashes, c.ln)
		divisors = divisors[n:]
	}
	return b.children[least%maxItems]
}

// leastDraw is a function of its own because the compiler turns min into a branch where the result
// feeds an address, and that branch cannot be predicted.
//
//go:noinline
func leastDraw(least uint64, divisors []divisor, hashes *block, ln *lnTables) uint64 {
	for i := range divisors {
		least = min(least, divisors[i].draw(ln.negativeLn(uint16(hashes[i%lanes]))))
	}
	return least
}

// clearLead is a gap between two hashes that neither the flaws of the logarithm nor the division by any weight can close.
const clearLead = 8

// highest finds the highest hash. Among equal weights that wins, with no logarithm needed, if its lead is clear.
//
//go:noinline
func highest(hashes []uint32) (index uint32, sure bool) {
	var first, second uint32
	for i, hash := range hashes {
		key := hash<<16 | uint32(i)
		first, second = max(first, key), max(second, min(first, key))
	}
	return first % lanes, first>>16-second>>16 >= clearLead
}

func (c *Chooser) drawStraw(b *node, r uint32) *node {
	var hashes block
	var winner int
	var longest uint64
	for i, straw := range b.straws {
		if i%lanes == 0 {
			hashBlock(c.x, r, &b.ids[i/lanes], &hashes, min(len(b.straws)-i, lanes))
		}
		if length := uint64(uint16(hashes[i%lanes])) * straw; length > longest {
			winner, longest = i, length
		}
	}
	return b.children[winner]
}

// prepare works out what drawing from the bucket needs.
func (b *node) prepare(alg string, arg ChooseArg, strawVersion int) error {
	weights, ids := make([]Weight, len(b.weights)), make([]int, len(b.weights))
	for i, item := range b.weights {
		weights[i], ids[i] = item.Weight, item.ID
	}
	switch alg {
	case "straw":
		b.straws = strawLengths(weights, strawVersion)
	case "straw2":
		if len(arg.IDs) > 0 {
			ids = arg.IDs
		}
		if len(ids) != len(weights) {
			return fmt.Errorf("its choose_args have %d ids for %d items", len(ids), len(weights))
		}
		if len(arg.WeightSet) == 0 {
			arg.WeightSet = [][]Weight{weights}
		}
		if err := b.setDivisors(arg.WeightSet); err != nil {
			return err
		}
	default:
		return fmt.Errorf("novacalc runs straw2 and straw buckets, and this one is %q", alg)
	}
	b.ids = make([]block, (len(ids)+lanes-1)/lanes)
	for i, id := range ids {
		b.ids[i/lanes][i%lanes] = uint32(id)
	}
	return nil
}

func (b *node) setDivisors(weightSet [][]Weight) error {
	b.even = len(b.weights) <= lanes
	for _, row := range weightSet {
		if len(row) != len(b.weights) {
			return fmt.Errorf("its weight set has %d weights for %d items", len(row), len(b.weights))
		}
		divisors := make([]divisor, len(row))
		for i, weight := range row {
			if weight > math.MaxInt32 && len(row) > 1 {
				return errors.New("an item weighs 32768 or more, which overflows in Ceph's straw2")
			}
			b.even = b.even && weight > 0 && weight == row[0]
			divisors[i] = newDivisor(weight, i)
		}
		b.divisors = append(b.divisors, divisors)
	}
	return nil
}

// strawLengths are the lengths of a legacy straw bucket, which no dump prints.
// Version 0 miscounts the items that remain, where weights are equal or zero.
func strawLengths(weights []Weight, version int) []uint64 {
	order := make([]int, len(weights))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[a], weights[b]) })
	count := map[Weight]int{}
	for _, weight := range weights {
		count[weight]++
	}
	lengths, remaining := make([]uint64, len(weights)), len(weights)
	if version > 0 {
		remaining -= count[0]
	}
	length, below, previous := 1.0, 0.0, Weight(0)
	order = order[count[0]:]
	for i, item := range order {
		lengths[item] = uint64(uint32(int64(length * float64(One))))
		if i == len(order)-1 {
			break
		}
		weight, next := weights[item], weights[order[i+1]]
		if version == 0 && weight == next {
			continue
		}
		below += float64(float64(weight-previous) * float64(remaining)) // the conversion forbids a fused multiply-add
		if version == 0 {
			remaining -= count[next]
		} else {
			remaining--
		}
		above := float64(Weight(remaining) * (next - weight))
		length *= math.Pow(1/(below/(below+above)), 1/float64(remaining))
		previous = weight
	}
	return lengths
}

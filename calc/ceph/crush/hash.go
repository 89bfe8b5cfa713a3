package crush

const (
	hashSeed = 1315423911
	hashP    = 231232
	hashQ    = 1232
)

// mix is Robert Jenkins' 96-bit mix.
func mix(a, b, c uint32) (uint32, uint32, uint32) {
	a = (a - b - c) ^ c>>13
	b = (b - c - a) ^ a<<8
	c = (c - a - b) ^ b>>13
	a = (a - b - c) ^ c>>12
	b = (b - c - a) ^ a<<16
	c = (c - a - b) ^ b>>5
	a = (a - b - c) ^ c>>3
	b = (b - c - a) ^ a<<10
	c = (c - a - b) ^ b>>15
	return a, b, c
}

// Hash is CRUSH's hash of two numbers.
func Hash(a, b uint32) uint32 {
	a, b, h := mix(a, b, hashSeed^a^b)
	_, _, h = mix(hashP, a, h)
	_, _, h = mix(b, hashQ, h)
	return h
}

func hash3(a, b, c uint32) uint32 {
	a, b, h := mix(a, b, hashSeed^a^b^c)
	c, p, h := mix(c, hashP, h)
	q, _, h := mix(hashQ, a, h)
	_, _, h = mix(b, p, h)
	_, _, h = mix(q, c, h)
	return h
}

// lanes is how many items of a bucket are hashed at once.
const lanes = 16

type block = [lanes]uint32

// hashEach sets the first n of out to hash3(x, id, r).
func hashEach(x, r uint32, ids, out *block, n int) {
	for i, id := range ids[:n] {
		out[i] = hash3(x, id, r)
	}
}

// Package draw turns a seed and a position into a random number.
//
// A draw depends only on its arguments, so it is the same whichever goroutine
// asks for it and whenever it does.
package draw

// Purpose keeps the draws made for different ends independent of each other.
type Purpose uint64

// The values are part of what a seed means: add new ones at the end.
const (
	Wait Purpose = iota + 1
	Arrival
	Fault
	Template
	Phase
	Wobble
)

// Bits returns 64 random bits for the nth draw that a call makes.
func Bits(seed uint64, purpose Purpose, call int64, n int) uint64 {
	state := mix(mix(seed) + uint64(purpose))
	return mix(mix(state+uint64(call)) + uint64(n))
}

// Uniform returns a number in [0, 1) for the nth draw that a call makes.
func Uniform(seed uint64, purpose Purpose, call int64, n int) float64 {
	return float64(Bits(seed, purpose, call, n)>>11) / (1 << 53)
}

// Scatter returns 64 random bits that a call has whatever the seed.
func Scatter(call int64) uint64 { return mix(uint64(call)) }

// mix is one step of SplitMix64 (Steele, Lea and Flood).
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

package hist

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"
)

// BinWidth is the resolution at which herds are looked for.
const BinWidth = 10 * time.Millisecond

const (
	blockBins = 1000 // a block covers ten seconds
	maxBlocks = 512  // enough for 85 minutes of constant retrying, in 2 MB
)

// Bins counts the events in each BinWidth of time. Wider bins would blur a herd, so it saves memory in
// other ways: it stores only the blocks of bins that hold events, and when there would be more than
// maxBlocks of those, it keeps only every second block, then every fourth, and so on.
type Bins struct {
	// Thinned is how many times every second block was dropped.
	Thinned uint8          `json:"thinned"`
	Blocks  map[int]*block `json:"blocks"`
}

// Add counts one event at t.
func (b *Bins) Add(t time.Duration) {
	bin := int(max(0, t) / BinWidth)
	index := bin / blockBins
	counts := b.Blocks[index]
	if counts == nil {
		for len(b.Blocks) >= maxBlocks {
			b.thinTo(b.Thinned + 1)
		}
		if !b.keeps(index) {
			return
		}
		if b.Blocks == nil {
			b.Blocks = map[int]*block{}
		}
		counts = new(block)
		b.Blocks[index] = counts
	}
	counts[bin%blockBins]++
}

// Merge adds the counts of other, which must not be used afterwards.
func (b *Bins) Merge(other *Bins) {
	if b.Blocks == nil {
		b.Blocks = map[int]*block{}
	}
	for index, counts := range other.Blocks {
		own := b.Blocks[index]
		switch {
		case own == nil:
			b.Blocks[index] = counts
		case counts != nil:
			for i, count := range counts {
				own[i] += count
			}
		}
	}
	b.thinTo(max(b.Thinned, other.Thinned))
	for len(b.Blocks) > maxBlocks {
		b.thinTo(b.Thinned + 1)
	}
}

func (b *Bins) thinTo(thinned uint8) {
	b.Thinned = thinned
	maps.DeleteFunc(b.Blocks, func(i int, _ *block) bool { return !b.keeps(i) })
}

// keeps reports whether a block survives the thinning: its index must be a multiple of 2 to the power of Thinned.
func (b *Bins) keeps(index int) bool { return index&(1<<b.Thinned-1) == 0 }

// All yields the number and the count of each bin that holds events, in order.
func (b *Bins) All() iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for _, index := range slices.Sorted(maps.Keys(b.Blocks)) {
			if b.Blocks[index] == nil { // a file may have null here
				continue
			}
			for i, count := range b.Blocks[index] {
				if count > 0 && !yield(index*blockBins+i, int64(count)) {
					return
				}
			}
		}
	}
}

// block holds the counts of consecutive bins.
type block [blockBins]uint32

// MarshalText writes the counts as varints in base64.
func (b *block) MarshalText() ([]byte, error) {
	var packed []byte
	for _, count := range b {
		packed = binary.AppendUvarint(packed, uint64(count))
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText wrote.
func (b *block) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	for i := range b {
		count, size := binary.Uvarint(packed)
		if size <= 0 {
			return errors.New("a block of retry counts is cut short")
		}
		b[i] = uint32(count)
		packed = packed[size:]
	}
	return nil
}

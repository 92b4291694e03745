package timerq

import "time"

// A calendar's day is about two milliseconds, and its year about half a minute.
const (
	dayBits  = 21
	yearDays = 1 << 14
)

// dayOf returns when the day that holds t starts.
func dayOf(t time.Duration) time.Duration { return t >> dayBits << dayBits }

// calendar is a calendar queue (Brown, 1988). It holds entries in buckets called days, and in no order within one.
type calendar[T any] struct {
	year  *[yearDays]day[T]
	order heap[struct{}] // of the days in use
	spare *leaf[T]
	kept  int // spare leaves
}

type day[T any] struct {
	start  time.Duration
	newest *leaf[T]
	used   int // of newest; the other leaves are full
}

type leaf[T any] struct {
	next    *leaf[T]
	entries [leafSize]entry[T]
}

const (
	leafSize = 16
	maxSpare = 1024 // bounds what a calendar keeps after a burst
)

func (c *calendar[T]) day(t time.Duration) *day[T] { return &c.year[uint64(t)>>dayBits%yearDays] }

// add returns the place for a new entry, which the caller must fill. It is nil
// if that day of the year is taken by another year's.
func (c *calendar[T]) add(due time.Duration) *entry[T] {
	if c.year == nil {
		c.year = new([yearDays]day[T])
	}
	d := c.day(due)
	switch {
	case d.newest == nil:
		d.start, d.used = dayOf(due), leafSize
		*c.order.open(d.start, 0) = entry[struct{}]{due: d.start}
	case d.start != dayOf(due):
		return nil
	}
	if d.used == leafSize {
		l := c.spare
		if l == nil {
			l = new(leaf[T])
		} else {
			c.spare = l.next
			c.kept--
		}
		l.next = d.newest
		d.newest = l
		d.used = 0
	}
	d.used++
	return &d.newest.entries[d.used-1]
}

func (c *calendar[T]) startsBy(t time.Duration) bool {
	return len(c.order) > 0 && c.order[0].due <= t
}

func (c *calendar[T]) moveFirstDay(to *heap[T]) {
	d := c.day(c.order[0].due)
	c.order.dropFirst()
	for ; d.newest != nil; d.used = leafSize {
		l := d.newest
		for i := range d.used {
			e := &l.entries[i]
			*to.open(e.due, e.order) = *e
		}
		d.newest = l.next
		if c.kept < maxSpare {
			clear(l.entries[:d.used])
			l.next = c.spare
			c.spare = l
			c.kept++
		}
	}
}

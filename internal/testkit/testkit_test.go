package testkit

import (
	"math"
	"net"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

// spy records a failure in place of reporting it.
type spy struct {
	testing.TB
	failed bool
}

func (s *spy) Errorf(string, ...any) { s.failed = true }

func (s *spy) Fatalf(string, ...any) {
	s.failed = true
	runtime.Goexit()
}

func fails(t *testing.T, check func(testing.TB)) bool {
	s := &spy{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		check(s)
	}()
	<-done
	return s.failed
}

func TestTheClosedAddressRefusesConnections(t *testing.T) {
	address := ClosedAddress()
	runtime.GC()
	_, err := net.Dial("tcp", address)
	ErrorContains(t, err, "refused")
	Equal(t, "the address, asked for again", ClosedAddress(), address)
}

func TestEventuallyFailsOnlyIfTheConditionNeverHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := func() bool { return false }
		Equal(t, "fails for a condition that never holds", fails(t, func(t testing.TB) { Eventually(t, "it", never) }), true)

		polls := 0
		afterAStall := func() bool {
			polls++
			time.Sleep(time.Hour)
			return polls > 1
		}
		Equal(t, "fails after one slow poll", fails(t, func(t testing.TB) { Eventually(t, "it", afterAStall) }), false)
	})
}

func TestBetweenIncludesItsEndsAndRefusesNaN(t *testing.T) {
	for value, want := range map[float64]bool{-1: true, 0: false, 1: false, 2: true, math.NaN(): true} {
		Equal(t, "fails", fails(t, func(t testing.TB) { Between(t, "it", value, 0, 1) }), want)
	}
}

package transport

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"stampede/internal/clock"
	"stampede/internal/message"
)

const (
	// resolveEvery is how long a name's addresses are trusted.
	resolveEvery = 5 * time.Second
	// An address that timed out is avoided for avoidSilent. One that failed in another way is
	// avoided for avoidFactor times as long as the failure took, so that trying again costs little.
	avoidSilent = 30 * time.Second
	avoidFactor = 20
	maxNames    = 10_000
)

// resolver spreads connections over all of a name's addresses. It is safe for concurrent use.
type resolver struct {
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	lookups singleflight.Group

	mu    sync.Mutex
	names map[message.Origin]*addresses
}

// addresses are those of one name. They are guarded by the resolver's lock.
type addresses struct {
	all      []netip.Addr
	avoided  map[netip.Addr]time.Duration // until when
	resolved time.Duration
	turn     int
}

// dial connects to the next address in turn, and falls back on the others.
func (r *resolver) dial(ctx context.Context, peer message.Origin) (net.Conn, error) {
	if _, err := netip.ParseAddr(peer.Host); err == nil {
		return dialer.DialContext(ctx, "tcp", peer.Address())
	}
	known, err := r.resolve(ctx, peer)
	if err != nil {
		return nil, err
	}
	var tried []netip.Addr
	for {
		address, untried := r.next(known, tried)
		if untried == 0 {
			break
		}
		tried = append(tried, address)
		// An address that swallows packets must leave time for the others.
		deadline, _ := ctx.Deadline()
		share, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(min(2, untried)))
		began := clock.Now()
		conn, failure := dialer.DialContext(share, "tcp", net.JoinHostPort(address.String(), peer.Port))
		cancel()
		if failure == nil {
			return conn, nil
		}
		// Report the failure that says most about the server. A refusal says the most. A port
		// error says the least, because it also comes when this machine lacks IPv6.
		if err == nil || isAny(err, portErrors) || isAny(failure, refusedErrors) {
			err = failure
		}
		r.avoid(known, address, began, failure)
	}
	// All have failed, as in a restart, so none is worse than another.
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(known.avoided)
	return nil, err
}

// next picks the address whose turn it is, or if all that are left are avoided,
// the first of those. It also says how many are left, that one included.
func (r *resolver) next(known *addresses, tried []netip.Addr) (address netip.Addr, untried int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := clock.Now()
	chosen := 0
	chosenIsAvoided := false
	for step := range known.all {
		at := (known.turn + step) % len(known.all)
		if slices.Contains(tried, known.all[at]) {
			continue
		}
		untried++
		avoided := now < known.avoided[known.all[at]]
		if untried == 1 || chosenIsAvoided && !avoided {
			chosen = at
			chosenIsAvoided = avoided
		}
	}
	if untried == 0 {
		return address, 0
	}
	known.turn = chosen + 1
	return known.all[chosen], untried
}

func (r *resolver) avoid(known *addresses, address netip.Addr, began time.Duration, failure error) {
	now := clock.Now()
	length := avoidSilent
	if !isTimeout(failure) {
		length = min(length, avoidFactor*(now-began))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known.avoided[address] = now + length
}

func (r *resolver) resolve(ctx context.Context, peer message.Origin) (*addresses, error) {
	r.mu.Lock()
	known := r.names[peer]
	fresh := known != nil && clock.Now()-known.resolved < resolveEvery
	r.mu.Unlock()
	if fresh {
		return known, nil
	}
	found, err, _ := r.lookups.Do(peer.Host, func() (any, error) { return r.lookup(ctx, "ip", peer.Host) })
	if err != nil && known == nil {
		return nil, err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.names) >= maxNames || r.names == nil {
		r.names = map[message.Origin]*addresses{}
	}
	known = cmp.Or(r.names[peer], known)
	if known == nil {
		known = &addresses{avoided: map[netip.Addr]time.Duration{}}
	}
	r.names[peer] = known
	known.resolved = clock.Now()
	if err == nil { // otherwise the old addresses are better than none
		known.all = nil
		for _, address := range found.([]netip.Addr) {
			known.all = append(known.all, address.Unmap())
		}
		slices.SortFunc(known.all, netip.Addr.Compare) // DNS servers rotate the order, which would upset the turns
	}
	return known, nil
}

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
)

const (
	// resolveEvery is how long a name's addresses are trusted.
	resolveEvery = 5 * time.Second
	avoidFor     = 30 * time.Second
	maxNames     = 10_000
)

// resolver spreads connections over all of a name's addresses.
type resolver struct {
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	lookups singleflight.Group

	mu    sync.Mutex
	names map[Origin]*addresses
}

type addresses struct {
	all      []netip.Addr
	failed   map[netip.Addr]time.Duration // when each last did
	resolved time.Duration
	turn     int
}

// dial connects to the next address in turn, and falls back on the others.
func (r *resolver) dial(ctx context.Context, peer Origin) (conn net.Conn, err error) {
	if _, err := netip.ParseAddr(peer.Host); err == nil {
		return dialer.DialContext(ctx, "tcp", peer.address())
	}
	order, err := r.order(ctx, peer)
	for i, address := range order {
		// An address that swallows packets must leave time for the others.
		deadline, _ := ctx.Deadline()
		share, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(min(2, len(order)-i)))
		var failure error
		conn, failure = dialer.DialContext(share, "tcp", net.JoinHostPort(address.String(), peer.Port))
		cancel()
		if failure == nil {
			return conn, nil
		}
		// A family that this machine lacks says less about the server than any other failure.
		if err == nil || isAny(err, portErrors) || isAny(failure, refusedErrors) {
			err = failure
		}
		r.avoid(peer, address)
	}
	return nil, err
}

// order lists the addresses to try: the working ones in turn, then those that failed lately.
func (r *resolver) order(ctx context.Context, peer Origin) ([]netip.Addr, error) {
	known, err := r.resolve(ctx, peer)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var working, failed []netip.Addr
	for _, address := range known.all {
		if at, ok := known.failed[address]; ok && clock.Now()-at < avoidFor {
			failed = append(failed, address)
		} else {
			working = append(working, address)
		}
	}
	known.turn++
	first := known.turn % max(1, len(working))
	return slices.Concat(working[first:], working[:first], failed), nil
}

func (r *resolver) avoid(peer Origin, address netip.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.names[peer]; known != nil {
		known.failed[address] = clock.Now()
	}
}

func (r *resolver) resolve(ctx context.Context, peer Origin) (*addresses, error) {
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
		r.names = map[Origin]*addresses{}
	}
	if known = cmp.Or(r.names[peer], known); known == nil {
		known = &addresses{failed: map[netip.Addr]time.Duration{}}
	}
	// If the lookup failed, the last answer is better than none.
	if r.names[peer], known.resolved = known, clock.Now(); err == nil {
		known.all = nil
		for _, address := range found.([]netip.Addr) {
			known.all = append(known.all, address.Unmap())
		}
		slices.SortFunc(known.all, netip.Addr.Compare) // servers rotate their answers, which would upset the turns
	}
	return known, nil
}

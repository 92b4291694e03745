package transport

// Lane is Sender.
type Lane = Sender

// NewLane is NewSender.
func (n *Network) NewLane() Sender { return n.NewSender() }

// MaxParked is MaxIdleConns.
var MaxParked = MaxIdleConns

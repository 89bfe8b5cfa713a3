package engine

import (
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler/internal/state"
)

// ResizeShape compiles a resize of the guest, which is a cold move with another flavor.
func (e *Engine) ResizeShape(id state.GuestID, flavor *inventory.Flavor) (*state.Shape, error) {
	guest := &e.Guests[id]
	key := shapeKey{*guest.Spec, state.MoveOf(guest, guest.Host, state.Cold)}
	key.spec.Flavor = flavor
	return e.compile(key)
}

// Resize resizes a guest where Nova would, by a shape from ResizeShape, and gives its host, or nil.
func (e *Engine) Resize(id state.GuestID, shape *state.Shape) *state.Host {
	var host *state.Host
	e.AsResizing(id, func() { host = e.Pick(shape) })
	if host == nil || !e.State.Resize(id, shape, host) {
		return nil
	}
	return host
}

// AsResizing asks a question about the hosts as the scheduler sees them when the guest is resized.
func (e *Engine) AsResizing(id state.GuestID, ask func()) {
	if source := e.Guests[id].Host; source.Available && !e.Cloud.Conf.AllowResizeToSameHost {
		e.SetAvailable(source, false)
		defer e.SetAvailable(source, true)
	}
	e.AsOwnHost(id, ask)
}

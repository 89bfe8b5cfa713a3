package trace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
)

// never is the time of the delete of a guest that still runs.
const never = math.MaxInt64

// row is a guest's life, or one resize of it.
type row struct {
	at, deleted int64 // Unix nanoseconds
	name, id    string
	spec, line  int32
	resize      bool
}

// rows gives each row until yield returns false.
type rows func(yield func(*row) bool) error

// sorted puts the rows in time order, and keeps the order of those of one instant.
func sorted(all []row) rows {
	slices.SortStableFunc(all, func(a, b row) int { return cmp.Compare(a.at, b.at) })
	return inMemory(all)
}

func inMemory[T any](all []T) func(yield func(*T) bool) error {
	return func(yield func(*T) bool) error {
		for i := range all {
			if !yield(&all[i]) {
				break
			}
		}
		return nil
	}
}

// sequence turns rows into events. No row may come after a boot that is later than it.
// It holds only the guests that are alive.
type sequence struct {
	file  string
	yield func(*Event) bool
	// resized gives the spec of a guest with the flavor of another. It is nil if no row resizes.
	resized func(guest, to int32) int32

	guests  []row
	free    []int32
	due     queue
	resizes map[int32]row      // by line
	byRef   map[string][]int32 // the guests that are alive, by name and by id
	ended   map[string]bool    // the names and ids of those deleted at endedAt
	endedAt int64
	event   Event
	err     error
}

func (s *sequence) run(source rows) error {
	s.resizes, s.byRef, s.ended = map[int32]row{}, map[string][]int32{}, map[string]bool{}
	more, order := true, int64(0)
	err := source(func(r *row) bool {
		if order++; r.resize {
			s.resizes[r.line] = *r
			s.due.push(dueEvent{r.at, order + resizesLast, r.line})
		} else {
			more = s.catchUp(r.at) && s.boot(r, order)
		}
		return more
	})
	if more && err == nil {
		s.catchUp(never)
	}
	return cmp.Or(err, s.err)
}

func (s *sequence) emit(op Op, at int64, guest, from, line int32) bool {
	g := &s.guests[guest]
	s.event = Event{Nanos: at, Op: op, Name: g.name, Guest: guest, Spec: g.spec, From: from, Line: line}
	return s.yield(&s.event)
}

func (s *sequence) boot(r *row, order int64) bool {
	guest := int32(len(s.guests))
	if last := len(s.free) - 1; last >= 0 {
		guest, s.free = s.free[last], s.free[:last]
		s.guests[guest] = *r
	} else {
		s.guests = append(s.guests, *r)
	}
	if r.deleted != never {
		s.due.push(dueEvent{r.deleted, order, guest})
	}
	for _, ref := range s.refs(r) {
		s.byRef[ref] = append(s.byRef[ref], guest)
	}
	return s.emit(Boot, r.at, guest, r.spec, r.line)
}

// refs are what a resize may call the guest.
func (s *sequence) refs(r *row) []string {
	switch {
	case s.resized == nil:
		return nil
	case r.id == "" || r.id == r.name:
		return []string{r.name}
	}
	return []string{r.name, r.id}
}

// catchUp gives the events that come before a boot at this time.
func (s *sequence) catchUp(now int64) bool {
	for len(s.due) > 0 && s.due[0].before(dueEvent{at: now, order: resizesLast}) {
		next := s.due.pop()
		if next.order < resizesLast && !s.remove(next.of) || next.order >= resizesLast && !s.resize(next.of) {
			return false
		}
	}
	return true
}

func (s *sequence) remove(guest int32) bool {
	g := &s.guests[guest]
	if s.resized != nil && g.deleted != s.endedAt {
		s.ended, s.endedAt = map[string]bool{}, g.deleted
	}
	for _, ref := range s.refs(g) {
		s.ended[ref] = true
		if s.byRef[ref] = slices.DeleteFunc(s.byRef[ref], func(other int32) bool { return other == guest }); len(s.byRef[ref]) == 0 {
			delete(s.byRef, ref)
		}
	}
	s.free = append(s.free, guest)
	return s.emit(Delete, g.deleted, guest, g.spec, g.line)
}

func (s *sequence) resize(line int32) bool {
	r := s.resizes[line]
	delete(s.resizes, line)
	ref, at := cmp.Or(r.id, r.name), diag.Position{File: s.file, Line: int(line)}
	when := func() string { return time.Unix(0, r.at).UTC().Format(time.RFC3339) }
	switch alive := s.byRef[ref]; {
	case len(alive) == 1:
		g := &s.guests[alive[0]]
		from := g.spec
		g.spec = s.resized(from, r.spec)
		return s.emit(Resize, r.at, alive[0], from, line)
	case len(alive) > 1:
		s.err = at.Problemf("%d guests named %s run at %s", len(alive), diag.Quote(ref), when()).WithFix("add a column id, to say which is resized")
	case s.ended[ref] && s.endedAt == r.at: // deletes go first
		return true
	default:
		s.err = at.Problemf("guest %s is resized at %s, when it does not run", diag.Quote(ref), when()).
			WithFix("give it a row that is created before that and deleted after")
	}
	return false
}

// dueEvent is a delete of a guest, or the resize of a line.
type dueEvent struct {
	at, order int64
	of        int32
}

// resizesLast is added to the order of a resize, to put it after the deletes and boots of its instant.
const resizesLast = 1 << 62

func (a dueEvent) before(b dueEvent) bool { return a.at < b.at || a.at == b.at && a.order < b.order }

// queue is a binary heap. With container/heap each event would be an allocation.
type queue []dueEvent

func (q *queue) push(event dueEvent) {
	h := append(*q, event)
	for i := len(h) - 1; i > 0 && event.before(h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], event
	}
	*q = h
}

func (q *queue) pop() dueEvent {
	h, last := *q, len(*q)-1
	first := h[0]
	h[0], h = h[last], h[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[i]) {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	*q = h
	return first
}

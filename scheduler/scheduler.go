// Package scheduler answers questions about new guests with an offline copy of
// Nova's scheduler: where each lands, how many fit, and why one does not.
// A "no" is a result; an error is bad input.
package scheduler

// Options change how Nova's rules are applied. The zero value is Nova as the cloud's nova.conf sets it up.
type Options struct {
	// IgnoreFilters names filters and weighers to leave out, such as a site's own classes.
	IgnoreFilters []string
	// Normalize is how weighers' values are scaled: "nova" (the default), "rank" or "host".
	Normalize string
	// Chance picks at random among the hosts that pass, without weighing.
	Chance bool
	// Seed turns on host_subset_size and shuffling. Without it the best host always wins.
	Seed *uint64
	// Survey tells Fit and FitTolerating that nobody chose the flavors. Where guests
	// run, they then warn of short RAM only for the flavors in use.
	Survey bool
	// Progress, if set, is called often in a long run. A total of 0 is unknown.
	Progress func(done, total int)
}
